use batch::batch;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn error_that_cannot_move(check: fn(u32) -> Outcome) -> Outcome {
    batch!(for i in 0..8 { check(i)?; });
    Ok(())
}

fn main() {}
