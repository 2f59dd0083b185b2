//! Programs from bytes. Each byte picks an alternative of a rule, so a fuzzer's small change is a small edit.

/// Past this many bytes of text, every rule takes its first alternative, which is the shortest.
const LONGEST_PROGRAM: usize = 3000;
const MOST_REPEATS: usize = 40;

/// `name: alternative ¦ ..`. `$name` stands for a rule. `«open»` and the `«close»` after it are repeated equally
/// often, and in them `§` is the number of the repeat and `¤` the next number.
const RULES: &str = r##"
call: $loop ¦ $loop ¦ $loop ¦ $option, $loop ¦ $option, $option, $loop ¦ collapse = 2, $nest ¦ $option, $nest
halo: hide_communication(domain, y), $nest ¦ hide_communication(domain, y, z), { $nest $nest }
  ¦ hide_communication(domain, y), { $nest if $expr { $loop } else { y[$expr] = $expr; } $stmt }
  ¦ device = d, hide_communication(domain, y), { $loop $place $assign $expr; $nest }
  ¦ $option, hide_communication($place, $array), $nest ¦ hide_communication(domain, $array), $loop
broadcast: y = $expr ¦ $expr ¦ $place $assign $expr ¦ ($place, $place) = $expr ¦ $option, $array = $expr
  ¦ s = s.max($expr) ¦ $array.$accessor $assign $expr
marked: fn f(y: &mut [f64], $pattern: T) { #[batch] $loop } ¦ fn f<T>(&mut self) { $stmt #[batch($option)] $loop $stmt }
  ¦ fn f() -> R { #[batch(hide_communication(domain, y))] $nest $stmt } ¦ fn f() { batch!($call); broadcast!($broadcast) }
  ¦ fn f() { #[batch(device = d)] $loop }
  ¦ fn f() { #[batch] for i in $range { #[batch] $loop } } ¦ $item
option: min_batch = $expr ¦ threads = $number ¦ schedule = dynamic ¦ schedule = $name ¦ collapse = $number
  ¦ local($name = $expr) ¦ state($name = &mut $array) ¦ reduce($scalar, $expr, $expr) ¦ accumulate($array)
  ¦ scatter($array) ¦ mutate($array) ¦ scatter($place), mutate($place) ¦ ordered($scalar) ¦ ordered($array, $scalar) ¦ ordered(y)
  ¦ $expr
loop: for i in 0..n { $stmts } ¦ for i in $range { $stmts } ¦ for i in 0..n { $stmts } ¦ 'ours: for $pattern in $source { $stmts }
  ¦ for (i, v) in $source.enumerate() { $stmts } ¦ for (i, j) in batch::grid(($range, $range)) { $stmts }
  ¦ for p in batch::grid((0..n, 0..w)) { $stmts } ¦ $nest
nest: for i in 1..n { y[i] = $expr; } ¦ for i in 1..n { for j in 1..w { y[[i, j]] $assign $expr; $stmt } }
  ¦ for i in $range { for j in $range { $stmts } } ¦ for i in 0..n { for j in 0..w { for k in $range { $stmts } } }
  ¦ for i in 1..n { for j in 1..w { $array[i * w + j] = $expr; } }
range: 0..n ¦ $index..$index ¦ $index..=$index ¦ (1..n).rev() ¦ ($index..n).step_by($number) ¦ ptr[i]..ptr[i + 1]
  ¦ i..(i + w).min(n) ¦ $name ¦ $index.. ¦ ..$index
source: $array.iter_mut() ¦ ($range) ¦ &mut $array ¦ $source.zip($source) ¦ $source.enumerate() ¦ $source.$method($expr)
  ¦ $source.$method() ¦ $array.chunks_mut(w) ¦ $source.map(|k| $expr) ¦ $source.filter(|k| $expr)
  ¦ batch::items($expr) ¦ batch::grid($expr) ¦ $expr
stmts: $stmt ¦ $stmt $stmt ¦ $stmt $stmts ¦ $stmt $stmt $stmts
stmt: y[i] = x[i]; ¦ $array[$index] $assign $expr; ¦ $array[$index] = $expr; ¦ $place $assign $expr; ¦ s += $expr;
  ¦ $scalar $assign $expr; ¦ $scalar = $scalar $operator $expr; ¦ $scalar = $scalar.$method($expr); ¦ let k = $index;
  ¦ let $pattern = $expr; ¦ let $pattern: $type; ¦ let $pattern = $expr else { $exit }; ¦ k = $index; ¦ $expr;
  ¦ for j in $range { $stmts } ¦ for j in 0..w { $stmts } ¦ 'inner: for $pattern in $source { $stmts }
  ¦ while $expr { $stmts } ¦ loop { $stmts } ¦ if $expr { $stmts } ¦ if i > 0 { $stmts } else { $stmts }
  ¦ if x[i] < best { best = x[i]; $scalar = $expr; } ¦ if $name $operator $scalar { $scalar = $name; }
  ¦ best = if x[i] > best { x[i] } else { $scalar }; ¦ if $expr { $exit; } ¦ $exit; ¦ $place.$method($expr);
  ¦ $array.$accessor; ¦ $array.$accessor.$method($expr); ¦ let k = $array.$accessor; ¦ y[i] = y.$name;
  ¦ out.push($expr); ¦ ($place, _, [$place, ..]) = $expr; ¦ #[cfg(test)] $stmt ¦ $item ¦ $macro; ¦ batch!($call);
  ¦ batch!($halo)?; ¦ broadcast!($broadcast); ¦ «for j in j..j + w {» $stmt «}» ¦ «if $name {» $stmt «}»
  ¦ let c0 = $index; «let c¤ = c§ $operator c§;» let k = «c¤ +» 1; ¦ c0 = $index; «c¤ = c§ $operator c§;» k = «c¤ +» 1;
  ¦ «batch!(for j in 0..w {» $stmt «});» ¦ «$array[i * w + §] = 0;» «s§ += 1;»
accessor: swap($index, $index) ¦ get_mut($index) ¦ get($expr) ¦ get_mut($range) ¦ put_pixel($index, $index, $expr)
  ¦ get_pixel($index, $index) ¦ row_mut($index) ¦ column($index) ¦ rows_mut($index, $index) ¦ view_mut($expr, $expr)
  ¦ index_axis_mut(Axis($number), $index) ¦ slice_mut(s![$index, $range;$number, ..]) ¦ slice($expr) ¦ get_mut([]) ¦ get_mut(())
exit: continue ¦ break ¦ return ¦ return $expr ¦ break 'ours ¦ continue 'ours ¦ break 'outer $expr ¦ continue 'inner ¦ f(i)?
place: y[i] ¦ $array[$index] ¦ $scalar ¦ $array[$index][$index] ¦ $array[[$index, $index]] ¦ $array[($index, $index)]
  ¦ $array[$range] ¦ $array[$index..][..$index] ¦ $place.field ¦ $place.0 ¦ (*$place) ¦ $place[$expr] ¦ $array ¦ *v
index: i ¦ j ¦ k ¦ i * w + j ¦ $number ¦ $name ¦ $index + $index ¦ $index - $number ¦ ($index) * $name ¦ table[$index]
  ¦ ($index) $operator ($index) ¦ at($index, $index) ¦ (($index) as $type) ¦ usize::from($index) ¦ $array.len() ¦ p.$number
  ¦ ($index).$method($index) ¦ -$name ¦ $expr ¦ «(» $index «as usize)» ¦ «(» $index «$operator $name)»
expr: x[i] ¦ $place ¦ $name ¦ $index ¦ 1.5 ¦ $expr + $expr ¦ ($expr) $operator ($expr) ¦ f($expr, $expr) ¦ $name($expr)
  ¦ std::cmp::max($expr, $expr) ¦ $place.$method() ¦ ($expr).$method($expr) ¦ &$place ¦ &mut $place ¦ !$name ¦ ($expr)?
  ¦ ({ $expr }) ¦ ({ $stmts $expr }) ¦ (if $expr { $expr } else { $expr }) ¦ (if let $pattern = $expr && $name { $stmts })
  ¦ (match $name { $pattern if $expr => $expr, _ => $exit }) ¦ (|$pattern| $expr) ¦ (move || $expr) ¦ ($expr, $expr)
  ¦ [$expr; $number] ¦ [] ¦ () ¦ (S { k, a: $expr, ..$name }) ¦ $macro ¦ ($range) ¦ (async { $name.await }) ¦ (const { N })
  ¦ ('block: { break 'block $expr }) ¦ <$type>::new::<{ N }>() ¦ &raw mut $place ¦ ($place $assign $expr) ¦ "text"
  ¦ «$macro_name!(» $expr «)» ¦ «f(» $expr «)» ¦ «x[» $expr «]» ¦ $name «.$method($name)»
macro: f!($expr) ¦ $macro_name!($expr, $expr) ¦ $macro_name!("{s} {y:w$.k$} {{ {0} {r#fn} {self} {_} {", $expr, k = $expr)
  ¦ write!($place, "{ρ}") ¦ matches!($expr, $pattern if $expr) ¦ vec![$expr; $expr] ¦ f! { $name => $place ; $stmt }
  ¦ $macro_name!()
macro_name: assert ¦ format ¦ assert_eq ¦ writeln ¦ dbg ¦ stringify ¦ matches ¦ batch ¦ broadcast ¦ own ¦ panic ¦ bail ¦ ensure
item: const N: usize = 1; ¦ fn f(k: $type) -> $type { $stmts $expr } ¦ use a::{k, b as y, c::*}; ¦ static s: u8 = 0;
  ¦ macro_rules! f { () => { $expr } } ¦ struct S<T> { a: $type, b: [T; 3] } ¦ struct y($type); ¦ enum E { A }
  ¦ impl<T: Real> S<T> { const K: T = $expr; fn f(&self, $pattern: $type) -> T { $stmts $expr } }
  ¦ trait R { fn f(self) -> $type; fn g<const N: usize>(&mut self) { $stmts } }
pattern: k ¦ mut k ¦ $name ¦ _ ¦ ($pattern, $pattern) ¦ &$pattern ¦ ref mut v ¦ Some($pattern) ¦ [$pattern, ..] ¦ ()
  ¦ S { k, a: $pattern } ¦ k @ 0..=9 ¦ ($pattern | $pattern) ¦ own!($name) ¦ (..) ¦ (i, j, ..)
type: usize ¦ f32 ¦ i64 ¦ _ ¦ T ¦ u32 ¦ bool ¦ &$type ¦ &mut [$type] ¦ [$type; $number] ¦ ($type, $type) ¦ S<$type> ¦ Self
array: y ¦ y ¦ z ¦ self.y ¦ x ¦ (*y) ¦ levels[l].u ¦ Y.ρ ¦ r#type ¦ self.0
scalar: s ¦ best ¦ t ¦ self.s ¦ k ¦ (*s) ¦ out
name: n ¦ i ¦ j ¦ k ¦ w ¦ s ¦ y ¦ v ¦ p ¦ N ¦ ρ ¦ r#fn ¦ self ¦ __ ¦ domain ¦ true
number: 1 ¦ 0 ¦ 2 ¦ 3 ¦ 7 ¦ 47 ¦ 1u8 ¦ 4294967295 ¦ 281474976710656 ¦ 9223372036854775807 ¦ 340282366920938463463374607431768211456
operator: + ¦ - ¦ * ¦ / ¦ % ¦ << ¦ >> ¦ & ¦ | ¦ ^ ¦ && ¦ || ¦ < ¦ >= ¦ ==
assign: = ¦ += ¦ -= ¦ *= ¦ /= ¦ |= ¦ ^= ¦ <<=
method: min ¦ max ¦ len ¦ push ¦ extend ¦ fill ¦ swap ¦ clone ¦ iter ¦ iter_mut ¦ into_iter ¦ rev ¦ skip ¦ take ¦ step_by
  ¦ zip ¦ copied ¦ windows ¦ axis_iter_mut ¦ indexed_iter ¦ map ¦ shape ¦ dim ¦ wrapping_add ¦ wrapping_mul ¦ grow ¦ sqrt
  ¦ powi ¦ mul_add ¦ get_mut ¦ copy_from_slice ¦ enumerate_pixels_mut ¦ rows_mut
"##;

/// A source of decisions. When the bytes run out, each decision is zero.
pub struct Choices<'a>(std::slice::Iter<'a, u8>);

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.iter())
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next().map_or(0, |&byte| usize::from(byte) % limit)
    }
}

fn alternatives(name: &str) -> &'static [&'static str] {
    type Rules = std::collections::HashMap<&'static str, Vec<&'static str>>;
    static PARSED: std::sync::LazyLock<Rules> = std::sync::LazyLock::new(|| {
        let rules = RULES.replace("\n  ¦", " ¦").leak().lines().filter_map(|line| line.split_once(": "));
        rules.map(|(name, body)| (name, body.split(" ¦ ").collect())).collect()
    });
    PARSED.get(name).map_or(&[], Vec::as_slice)
}

pub fn program(rule: &str, choices: &mut Choices<'_>) -> String {
    let mut text = String::new();
    write(rule, choices, &mut text);
    text
}

fn write(template: &str, choices: &mut Choices<'_>, text: &mut String) {
    let mut repeats = None;
    for (at, part) in template.split(['«', '»']).enumerate() {
        if at % 2 == 0 {
            fill(part, choices, text);
            continue;
        }
        let mut once = String::new();
        fill(part, choices, &mut once);
        for repeat in 0..*repeats.get_or_insert_with(|| 1 + choices.below(MOST_REPEATS)) {
            *text += &once.replace('§', &repeat.to_string()).replace('¤', &(repeat + 1).to_string());
            text.push(' ');
        }
    }
}

fn fill(template: &str, choices: &mut Choices<'_>, text: &mut String) {
    let mut pieces = template.split('$');
    text.extend(pieces.next());
    for piece in pieces {
        let (name, rest) =
            piece.split_at(piece.find(|c: char| !c.is_alphabetic() && c != '_').unwrap_or(piece.len()));
        match alternatives(name) {
            [] => *text += &format!("${name}"),
            [shortest, ..] if text.len() > LONGEST_PROGRAM => write(shortest, choices, text),
            all => write(all[choices.below(all.len())], choices, text),
        }
        *text += rest;
    }
}
