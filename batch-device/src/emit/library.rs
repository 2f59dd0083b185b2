//! The functions that kernels call. WGSL gets only those that it uses, since `f64` may not be mentioned on Metal.

use crate::backend::Language;

/// Paragraphs of one function each, named `name_f32`, `name_f64`, or `name_Real` for both.
const WGSL: &str = include_str!("library.wgsl");
const CUDA: &str = include_str!("library.cu");

fn definition(name: &str) -> Option<String> {
    let find = |name: &str| WGSL.split("\n\n").find(|paragraph| paragraph.contains(&format!("fn {name}(")));
    if let Some(own) = find(name) {
        return Some(own.to_owned());
    }
    let (stem, ty) = name.rsplit_once('_').filter(|(_, ty)| matches!(*ty, "f32" | "f64"))?;
    Some(find(&format!("{stem}_Real"))?.replace("Real", ty))
}

/// What to call for the float method that Rust names so.
pub fn function(language: Language, name: &str, ty: &str) -> String {
    let own = format!("{name}_{ty}");
    let native = match (language, name) {
        (Language::Wgsl, _) if definition(&own).is_some() => return own,
        (Language::Cuda, "is_nan" | "powi") => return name.to_owned(),
        (_, "ln") => "log",
        (_, "mul_add") => "fma",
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
        Language::Wgsl => format!("{declarations}{}{functions}", needed_by(functions)),
        Language::Cuda => format!("{CUDA}\n{declarations}{functions}"),
    }
}
