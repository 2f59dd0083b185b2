#![allow(non_snake_case)]

fn update(field: &mut [usize], value: usize) -> usize {
    field[0] = value;
    value
}

fn first(field: &[usize]) -> usize {
    field[0]
}

fn run(Ez: &mut [usize], log: &mut Vec<usize>) {
    batch::batch!(ordered(log), for i in 0..8 {
        let value = first(Ez) + i;
        log.push(update(Ez, value));
    });
}

fn main() {
    run(&mut [0], &mut Vec::new());
}
