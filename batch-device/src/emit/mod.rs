//! Prints a program as WGSL or as CUDA C. The two differ in little more than their declarations.
//!
//! Both hold a `bool` and the short integers in 32 bits, since WGSL has nothing smaller for a buffer.

mod atomics;
mod contests;
mod entry;
mod library;
mod live;
mod long;
mod operations;

pub use self::atomics::require_atomics;
pub use self::library::has_loop;
use self::live::Live;
use crate::backend::{Language, Source};
use crate::ir::{Id, Program, Statement};
use crate::types::{Scalar, ScalarLayout, Type};
use crate::variant::Variant;

/// The numbers of the faults that belong to no check.
pub const LOOP_CUT_SHORT: u32 = u32::MAX;
pub const TOTAL_OVERFLOWED: u32 = u32::MAX - 1;

struct Printer<'a> {
    program: &'a Program,
    variant: &'a Variant,
    language: Language,
    live: Live,
    structs: Vec<Type>,
    declarations: String,
    uses_f64: bool,
    can_fail: bool,
    text: String,
    depth: usize,
}

pub fn emit(program: &Program, variant: &Variant, language: Language) -> Source {
    let mut printer = Printer {
        program,
        variant,
        language,
        live: Live::of(program, variant),
        structs: Vec::new(),
        declarations: String::new(),
        uses_f64: false,
        can_fail: false,
        text: String::new(),
        depth: 0,
    };
    printer.iteration();
    printer.entry_point();
    let (functions, params) = (std::mem::take(&mut printer.text), printer.params());
    printer.interface(&params);
    let Printer { declarations, text, can_fail, uses_f64, .. } = printer;
    let extension = if uses_f64 && language == Language::Wgsl { "enable wgpu_f64;\n" } else { "" };
    let text = library::link(language, &format!("{extension}{declarations}{text}\n"), &functions);
    let arrays = program.bindings.iter().map(|binding| binding.written);
    let results = [can_fail, !program.reductions.is_empty()].into_iter().filter(|&present| present);
    let scalars = [Scalar::U32].into_iter().chain(params.iter().map(|&param| program.params[param].1));
    let param_layout = ScalarLayout::of(&Type::tuple(scalars.map(Type::Scalar)));
    Source { text, buffers: arrays.chain(results).collect(), params, param_layout, can_fail, uses_f64 }
}

impl Printer<'_> {
    fn is_wgsl(&self) -> bool {
        self.language == Language::Wgsl
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.depth -= usize::from(line.starts_with('}'));
        self.text += &format!("{:1$}{line}\n", "", 4 * self.depth);
        self.depth += usize::from(line.ends_with('{'));
    }

    fn scalar_name(&mut self, scalar: Scalar) -> &'static str {
        self.uses_f64 |= scalar == Scalar::F64;
        match scalar {
            Scalar::F32 => "f32",
            Scalar::F64 => "f64",
            Scalar::I64 => "I64",
            Scalar::U64 => "U64",
            _ if scalar.is_signed() => "i32",
            _ => "u32",
        }
    }

    /// Declares a struct on its first use.
    fn type_name(&mut self, ty: &Type) -> String {
        let fields = match ty {
            Type::Scalar(scalar) => return self.scalar_name(*scalar).to_owned(),
            Type::Array(item, len) => return format!("array<{}, {len}>", self.type_name(item)),
            Type::Struct(fields) => fields,
        };
        if let Some(known) = self.structs.iter().position(|known| known == ty) {
            return format!("S{known}");
        }
        let mut members: Vec<_> =
            fields.iter().enumerate().map(|(k, (_, ty))| (format!("m{k}"), self.type_name(ty))).collect();
        if members.is_empty() {
            members.push(("unused".to_owned(), "u32".to_owned()));
        }
        let name = format!("S{}", self.structs.len());
        self.structs.push(ty.clone());
        self.declare_struct(&name, &members);
        name
    }

    fn declare_struct(&mut self, name: &str, members: &[(String, String)]) {
        let (separator, end) = if self.is_wgsl() { (",", "") } else { (";", ";") };
        let members: String =
            members.iter().map(|(name, ty)| format!(" {}{separator}", self.typed(name, ty))).collect();
        self.declarations += &format!("struct {name} {{{members} }}{end}\n");
    }

    fn typed(&self, name: &str, ty: &str) -> String {
        if self.is_wgsl() { format!("{name}: {ty}") } else { format!("{ty} {name}") }
    }

    fn define(&mut self, name: &str, ty: &str, value: &str) {
        let keyword = if self.is_wgsl() { "let" } else { "const" };
        self.line(format!("{keyword} {} = {value};", self.typed(name, ty)));
    }

    fn mutable(&self, name: &str, ty: &str) -> String {
        if self.is_wgsl() { format!("var {name}: {ty}") } else { format!("{ty} {name}") }
    }

    fn fail(&mut self, fault: u32, [first, second]: [&str; 2]) {
        self.can_fail = true;
        let status = if self.is_wgsl() { "" } else { "status, " };
        self.line(format!("fail({status}{fault}u, {first}, {second});"));
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(id) if self.live.values[*id] => {
                let (ty, value) = (self.type_name(&self.program.values[*id].ty), self.operation(*id));
                self.define(&name(*id), &ty, &value);
            }
            Statement::Check(check) if self.variant.checks[*check] => self.check(*check),
            Statement::Let(_) | Statement::Check(_) => {}
            Statement::Store(place, value) => self.line(format!("{} = v{value};", operations::place(place))),
            Statement::If(condition, then, otherwise) => {
                self.line(format!("if (v{condition} != 0u) {{"));
                self.statements(then);
                if otherwise.iter().any(|statement| !matches!(statement, Statement::Let(_))) {
                    self.line("} else {");
                    self.statements(otherwise);
                }
                self.line("}");
            }
            Statement::Loop(body) => {
                self.line(if self.is_wgsl() { "loop {" } else { "for (;;) {" });
                self.statements(body);
                self.line("}");
            }
            Statement::Break => self.line("break;"),
            Statement::Continue => self.line("continue;"),
            Statement::Return => self.line("return;"),
        }
    }

    fn check(&mut self, number: usize) {
        let check = &self.program.checks[number];
        let shown = [0, 1].map(|at| check.shown().get(at).map_or("0u".to_owned(), |&id| name(id)));
        self.line(format!("if (v{} == 0u) {{", check.holds));
        self.fail(number as u32, [&shown[0], &shown[1]]);
        self.line("return;");
        self.line("}");
    }
}

fn name(id: Id) -> String {
    format!("v{id}")
}
