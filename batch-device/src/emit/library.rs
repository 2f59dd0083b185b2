//! The functions that kernels call. WGSL gets only those that it uses, since `f64` may not be mentioned on Metal.

use crate::backend::Language;

/// Paragraphs of one function each, named `name_f32`, `name_f64`, or `name_Real` for both.
const WGSL: [&str; 3] =
    [include_str!("library.wgsl"), include_str!("maths.wgsl"), include_str!("integers.wgsl")];
/// A kernel sets `hidden_zero` from its parameters, so that no compiler knows its value.
const WGSL_PRELUDE: &str = "alias U64 = vec2u;\nalias I64 = vec2u;\nvar<private> hidden_zero: u32;\n\n";
const CUDA: &str = include_str!("library.cu");

fn definition(name: &str) -> Option<String> {
    let find = |name: &str| {
        let start = format!("fn {name}(");
        WGSL.iter().flat_map(|file| file.split("\n\n")).find(|paragraph| paragraph.contains(&start))
    };
    if let Some(own) = find(name) {
        return Some(own.to_owned());
    }
    let (stem, ty) = name.rsplit_once('_').filter(|(_, ty)| matches!(*ty, "f32" | "f64"))?;
    if let Some(terms) = stem.strip_prefix("polynomial_").and_then(|table| coefficients(table, ty)) {
        let value = terms.into_iter().rev().reduce(|rest, term| format!("{term} + x * ({rest})"))?;
        return Some(format!("fn {name}(x: {ty}) -> {ty} {{ return {value}; }}"));
    }
    Some(find(&format!("{stem}_Real"))?.replace("Real", ty))
}

/// Those of a polynomial of `batch::math`, from its constant term on.
fn coefficients(table: &str, ty: &str) -> Option<Vec<String>> {
    use batch_math::constants::{double, single};
    macro_rules! among {
        ($($name:ident)*) => {
            match (table, ty) {
                $((stringify!($name), "f32") => Some(single::$name.map(|term| format!("{term:e}")).into()),)*
                $((stringify!($name), _) => Some(double::$name.map(|term| format!("{term:e}")).into()),)*
                _ => None,
            }
        };
    }
    among!(ATAN COS ERF EXP2 EXP_M1 LN LN_WIDE SIN SIN_PI STIRLING)
}

/// What to call for the float method that Rust names so.
pub fn function(language: Language, name: &str, ty: &str) -> String {
    let own = format!("{name}_{ty}");
    let native = match (language, name) {
        (Language::Wgsl, _) if definition(&own).is_some() => return own,
        (Language::Cuda, "is_nan" | "is_finite" | "powi") => return name.to_owned(),
        (Language::Cuda, "ln") => "log",
        (Language::Cuda, "mul_add") => "fma",
        (Language::Cuda, "gamma") => "tgamma",
        (Language::Cuda, "abs") => "fabs",
        (Language::Cuda, "min") => "fmin",
        (Language::Cuda, "max") => "fmax",
        (Language::Cuda, "rem") => "fmod",
        (Language::Cuda, "powf") => "pow",
        (Language::Cuda, "exp_m1") => "expm1",
        (Language::Cuda, "ln_1p") => "log1p",
        _ => name,
    };
    if (language, ty) == (Language::Cuda, "f32") { format!("{native}f") } else { native.to_owned() }
}

/// The definitions of all that this WGSL calls, directly or not.
fn needed_by(code: &str) -> String {
    let (mut unread, mut known, mut needed) = (vec![code.to_owned()], Vec::new(), String::new());
    while let Some(code) = unread.pop() {
        for before_parenthesis in code.split('(') {
            let callee = before_parenthesis.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
            let Some(callee) = callee.filter(|callee| !known.iter().any(|known| known == callee)) else {
                continue;
            };
            known.push(callee.to_owned());
            if let Some(definition) = definition(callee) {
                needed += &format!("{}\n\n", definition.trim_end());
                unread.push(definition);
            }
        }
    }
    needed
}

pub fn has_loop(wgsl: &str) -> bool {
    let code = needed_by(wgsl) + wgsl;
    ["loop {", "for (", "while ("].iter().any(|keyword| code.contains(keyword))
}

pub fn link(language: Language, declarations: &str, functions: &str) -> String {
    match language {
        Language::Wgsl => format!("{declarations}{WGSL_PRELUDE}{}{functions}", needed_by(functions)),
        Language::Cuda => format!("{CUDA}\n{declarations}{functions}"),
    }
}
