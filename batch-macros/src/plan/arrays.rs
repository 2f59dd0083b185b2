//! Arrays that the loop writes by index: which of their elements an iteration owns.
//!
//! This is a guess from syntax. The runtime checks every access against it, so a wrong guess panics.

use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::{Span, TokenStream};

use super::dependence;
use super::digits::{self, Digits};
use super::fields::{self, Fields};
use super::segments::{self, Segments};
use crate::nest::algebra::{Algebra, Atom, CounterId};
use crate::nest::form::{Bounds, Footprint, Form, SMALL_FACTOR};
use crate::nest::levels::{Level, levels};
use crate::nest::places::{Occurrence, Target, writes};
use crate::nest::polynomial::{AtomId, Polynomial};
use crate::parse::header::Header;
use crate::parse::options::Usage;
use crate::parse::perfect::MOST_AXES;
use crate::scan::{Body, MarkId, Mode};
use crate::syntax::{refuse, spelling};

pub struct Array {
    pub name: String,
    /// The variable or field that it is in.
    pub variable: String,
    pub place: TokenStream,
    pub span: Span,
    /// The number of axes at each level that the runtime indexes. The body indexes any further ones itself.
    pub ranks: Vec<usize>,
    pub accesses: Vec<Access>,
    pub ownership: Ownership,
    /// Whether every access is an update such as `+=`.
    pub is_only_updated: bool,
}

/// One access in the body.
pub struct Access {
    pub occurrence: Occurrence,
    /// The number of the step after its levels.
    pub end: usize,
    pub span: Span,
    pub writes: bool,
    pub is_range: bool,
    /// For each axis: the index as the body evaluates it, and as it is understood.
    pub values: Vec<TokenStream>,
    /// The first of those indices, without the checks that later go into it.
    pub first_index: TokenStream,
    pub polynomials: Vec<Polynomial>,
    pub forms: Vec<Form>,
}

pub enum Ownership {
    /// `stride * counter + offsets`, on the only axis.
    Blocks {
        group: usize,
        stride: Polynomial,
        offsets: Bounds,
    },
    Segments(Segments),
    /// `footprints` has a site for each different footprint, writes first and shared fields last;
    /// `numbers` has each site's footprint.
    Footprints {
        group: usize,
        footprints: Vec<usize>,
        numbers: Vec<usize>,
        /// What the forms have in place of the group's one counter.
        digits: Option<Digits>,
        /// If an iteration owns only some fields of its elements.
        fields: Option<Fields>,
    },
    Scatter,
}

impl Array {
    pub fn is_scattered(&self) -> bool {
        matches!(self.ownership, Ownership::Scatter)
    }

    /// The group of counters from which ownership is worked out.
    pub fn group(&self) -> Option<usize> {
        match &self.ownership {
            Ownership::Blocks { group, .. } | Ownership::Footprints { group, .. } => Some(*group),
            Ownership::Segments(segments) => Some(segments.group),
            Ownership::Scatter => None,
        }
    }

    pub fn owns_element(&self) -> bool {
        matches!(&self.ownership, Ownership::Blocks { offsets, .. } if offsets.literal().is_some_and(|(low, high)| low == high))
    }

    /// The uses that index further into an element that the iteration owns.
    pub fn indexing_within_element(&self, body: &Body) -> impl Iterator<Item = MarkId> {
        let owns_element = self.owns_element();
        let goes_on = |site: &Access| {
            body.place(site.occurrence.id).next_index(site.end) < body.place(site.occurrence.id).steps.len()
        };
        self.accesses.iter().filter(move |site| owns_element && goes_on(site)).map(|site| site.occurrence.id)
    }
}

impl Access {
    /// The counters that stand directly in its indices.
    pub fn counters(&self) -> BTreeSet<CounterId> {
        self.forms.iter().flat_map(|form| form.strides.keys().copied()).collect()
    }

    pub fn varies_with_counter(&self) -> bool {
        self.forms.iter().any(|form| !form.strides.is_empty() || !form.opaque.is_empty())
    }

    /// Whether it must lie in the iteration's segment. Any other access reads what no iteration owns.
    pub fn is_in_segment(&self) -> bool {
        self.writes || self.varies_with_counter()
    }

    /// Whether it covers more than one element in an iteration.
    pub fn has_extent(&self) -> bool {
        let form = &self.forms[0];
        self.is_range || form.spans.len() + form.steps.len() > form.opaque.len()
    }

    /// Whether it is the receiver of a call that might change it.
    pub fn may_change(&self, body: &Body) -> bool {
        matches!(body.place(self.occurrence.id).mode, Mode::Receiver(call) if body.call(call).may_mutate())
    }

    fn footprint(&self) -> Vec<Footprint> {
        self.forms.iter().map(Form::footprint).collect()
    }
}

pub fn classify(algebra: &mut Algebra<'_>, header: &Header, target: Target<'_>) -> syn::Result<Array> {
    let body = algebra.body;
    let accesses: Vec<_> =
        target.occurrences.iter().map(|&each| (each, levels(body, header, each))).collect();
    if let Some((whole, _)) = accesses.iter().find(|(_, levels)| levels.is_empty()) {
        return Err(dependence::whole_use(body, &target.name, *whole));
    }
    let Some((first, first_levels)) = accesses.first() else {
        let name = &target.name;
        return refuse(
            body.source(&target.place),
            format!("the loop's body does not index `{name}`; remove it from the options"),
        );
    };
    let mut owner = Owner { algebra, header, target: &target, uses: &accesses };
    let (depth, sites, ownership) = owner.ownership().or_else(|error| owner.around_data().ok_or(error))?;
    let ranks = first_levels[..depth].iter().map(|level| level.axes.len()).collect();
    let span = body.place(first.id).root.span();
    let is_only_updated = sites.iter().all(|site| dependence::is_update(algebra, site));
    Ok(Array {
        name: target.name,
        variable: spelling(&target.variable),
        place: target.place,
        span,
        ranks,
        accesses: sites,
        ownership,
        is_only_updated,
    })
}

struct Owner<'s, 'a> {
    algebra: &'s mut Algebra<'a>,
    header: &'s Header,
    target: &'s Target<'s>,
    uses: &'s [(Occurrence, Vec<Level>)],
}

impl Owner<'_, '_> {
    /// Returns the number of levels that the runtime indexes, the sites down to there, and what is owned.
    fn ownership(&mut self) -> syn::Result<(usize, Vec<Access>, Ownership)> {
        let (header, name, deepest) = (self.header, &self.target.name, self.common_depth()?);
        let outermost = self.sites(1);
        if let Some(Usage::Scatter) = self.target.usage {
            let sites = self.sites(deepest);
            let depth = if claims_rows(self.algebra, &outermost, &sites) { 1 } else { deepest };
            return Ok((depth, if depth == 1 { outermost } else { sites }, Ownership::Scatter));
        }
        let (blocks, innermost) = (self.blocks(&outermost), self.sites(deepest));
        let is_owned_deeper = is_affinely_owned(&innermost);
        let spills = matches!(&blocks, Some(Ownership::Blocks { group, stride, .. })
            if self.is_unit(*group, stride) && outermost.iter().any(|site| !site.forms[0].is_point()));
        // In `for j in i..i + 2 { y[j][i] = .. }` the rows overlap, and the columns do not.
        let owns_column =
            |site: &Access| site.forms[1..].iter().any(|form| form.is_point() && !form.strides.is_empty());
        let is_band = spills && innermost.iter().all(owns_column);
        if (blocks.is_none() || spills)
            && let Some((sites, ownership)) = self.fields(innermost)
        {
            return Ok((deepest, sites, ownership));
        }
        if !is_owned_deeper && (blocks.is_none() || digits::has_quotient(self.algebra, &outermost)) {
            for depth in 1..=deepest {
                let mut sites = self.sites(depth);
                let Some(digits) = digits::recognise(self.algebra, header, &mut sites) else { continue };
                // Segments allow any guard, step and part of a row, so they keep what they may be able to take.
                let may_be_segments = depth == 1
                    && blocks.is_none()
                    && digits::may_keep_order(&sites)
                    && outermost.iter().all(|site| {
                        site.counters().is_empty() || site.forms.iter().any(|form| !form.opaque.is_empty())
                    });
                if may_be_segments
                    && let Ok(Some(segments)) = segments::recognise(self.algebra, header, name, &outermost)
                {
                    return Ok((1, outermost, Ownership::Segments(segments)));
                }
                if let Ok((sites, ownership)) = self.numbered(digits.group, sites, Some(digits), None) {
                    return Ok((depth, sites, ownership));
                }
            }
        }
        if let Some(blocks) = blocks.filter(|_| !is_band) {
            return Ok((1, outermost, blocks));
        }
        if !is_owned_deeper
            && let Some(segments) = segments::recognise(self.algebra, header, name, &outermost)?
        {
            return Ok((1, outermost, Ownership::Segments(segments)));
        }
        // The fewer levels the runtime enters, the more types an element may have.
        for depth in (1..deepest).filter(|_| !is_band) {
            let mut sites = self.sites(depth);
            if let Ok(group) = dependence::owning_group(self.algebra, header, name, &sites)
                && keep_common_axes(header, group, &mut sites)
            {
                return self.footprints(group, sites).map(|(sites, footprints)| (depth, sites, footprints));
            }
        }
        let mut sites = self.sites(deepest);
        let group = dependence::owning_group(self.algebra, header, name, &sites)?;
        dependence::check_neighbours(self.algebra.body, header, name, &sites)?;
        keep_common_axes(header, group, &mut sites);
        self.footprints(group, sites).map(|(sites, footprints)| (deepest, sites, footprints))
    }

    /// Accepts indices that come from data, beside accesses that show the iteration's block or segment.
    fn around_data(&mut self) -> Option<(usize, Vec<Access>, Ownership)> {
        self.common_depth().ok()?;
        let (header, mut sites) = (self.header, self.sites(1));
        let is_data = |site: &mut Access| {
            site.forms.len() == 1
                && site.counters().is_empty()
                && segments::comes_from_data(self.algebra, header, site)
        };
        let data: Vec<Access> = sites.extract_if(.., is_data).collect();
        if !data.iter().any(|site| site.writes) || !sites.iter().any(Access::has_extent) {
            return None;
        }
        let ownership = match self.blocks(&sites) {
            Some(blocks) => blocks,
            None => {
                let found = segments::recognise(self.algebra, header, &self.target.name, &sites).ok()??;
                // The data may point anywhere, so each iteration is held to its own segment.
                Ownership::Segments(Segments { is_tight: false, ..found })
            }
        };
        sites.extend(data);
        Some((1, sites, ownership))
    }

    /// Accepts reads of any element's other fields, beside writes that are apart.
    fn fields(&mut self, mut sites: Vec<Access>) -> Option<(Vec<Access>, Ownership)> {
        let (header, name, body) = (self.header, &self.target.name, self.algebra.body);
        let fields = fields::split(self.algebra, header, &sites)?;
        if !is_affinely_owned(&sites) {
            let digits = digits::recognise(self.algebra, header, &mut sites)?;
            return self.numbered(digits.group, sites, Some(digits), Some(fields)).ok();
        }
        let group = dependence::owning_group(self.algebra, header, name, &sites).ok()?;
        // Within an iteration's own row or column, whole elements will do.
        if keep_common_axes(header, group, &mut sites) {
            return None;
        }
        let (shared, mut sites): (Vec<_>, Vec<_>) =
            sites.into_iter().partition(|site| fields.is_shared(site));
        dependence::check_neighbours(body, header, name, &sites).ok()?;
        sites.extend(shared);
        sites.iter_mut().for_each(|site| blur_secondary_counters(group, site));
        self.numbered(group, sites, None, Some(fields)).ok()
    }

    /// Whether a stride leaves no room between one iteration's element and the next one's.
    fn is_unit(&self, group: usize, stride: &Polynomial) -> bool {
        stride.literal().is_some_and(|stride| stride.abs() == 1) && self.header.groups[group].is_dense
    }

    /// How many levels all accesses have, with the same number of axes.
    fn common_depth(&self) -> syn::Result<usize> {
        let (mut axes, model) = (0, &self.uses[0].1);
        let is_common = |depth: &usize| {
            let rank = model[*depth].axes.len();
            axes += rank;
            let is_alike =
                |levels: &Vec<Level>| levels.get(*depth).is_some_and(|level| level.axes.len() == rank);
            axes <= MOST_AXES && self.uses.iter().all(|(_, levels)| is_alike(levels))
        };
        match (0..model.len()).take_while(is_common).count() {
            0 => {
                let name = &self.target.name;
                let message = format!(
                    "`batch!` needs the same number of indices, at most {MOST_AXES}, in each access to `{name}`; \
                     write them out, as in `{name}[[i, j]]`"
                );
                refuse(self.algebra.body.source_of(self.uses[self.uses.len() - 1].0.id), message)
            }
            depth => Ok(depth),
        }
    }

    fn sites(&mut self, depth: usize) -> Vec<Access> {
        let mut sites: Vec<Access> =
            self.uses.iter().map(|(each, levels)| site(self.algebra, *each, levels, depth)).collect();
        if self.target.is_mutated {
            let body = self.algebra.body;
            let varies =
                |site: &Access| !self.algebra.dependence(Body::token(site.occurrence.id)).counters.is_empty();
            let is_open = |site: &Access| {
                matches!(body.place(site.occurrence.id).mode, Mode::Receiver(_) | Mode::MacroArgument)
            };
            let is_scattered = matches!(self.target.usage, Some(Usage::Scatter));
            sites.iter_mut().for_each(|site| site.writes |= is_open(site) && (is_scattered || varies(site)));
            if !sites.iter().any(|site| site.writes) {
                sites.iter_mut().for_each(|site| site.writes = true);
            }
        }
        sites
    }

    /// Accepts accesses that all lie in one evenly spaced block.
    fn blocks(&self, sites: &[Access]) -> Option<Ownership> {
        // `if i == 0 { y[0] = .. }` is right where that iteration owns the element, which the runtime checks.
        let is_boundary = |site: &&Access| {
            let is_fixed = site.polynomials.iter().all(|index| self.algebra.is_invariant(index));
            site.writes && is_fixed && self.algebra.body.place(site.occurrence.id).guard.tests_counter
        };
        let forms: Vec<&Form> =
            sites.iter().filter(|site| !is_boundary(site)).map(|site| &site.forms[0]).collect();
        let first = forms.first().filter(|_| sites[0].forms.len() == 1)?;
        let [(&(group, _), stride)] = first.strides.iter().collect::<Vec<_>>()[..] else { return None };
        let is_unit = self.is_unit(group, stride);
        let stays_in_block = |&atom: &AtomId| !is_unit && !self.algebra.is_quadratic(atom);
        let is_alike = |form: &&Form| {
            form.strides == first.strides && form.steps.is_empty() && form.opaque.iter().all(stays_in_block)
        };
        if self.header.groups[group].rank != 1 || !forms.iter().all(is_alike) {
            return None;
        }
        let near_cursor = around_a_cursor(&forms, stride);
        let (is_near_cursor, forms) = (near_cursor.is_some(), near_cursor.unwrap_or_else(|| forms.clone()));
        let mut seen = HashSet::new();
        let parts = forms.iter().map(|form| form.offsets()).filter(|offsets| seen.insert(offsets.clone()));
        let offsets = Bounds::Hull(parts.collect());
        let fits = |((low, high), stride): ((i64, i64), i64)| high.abs_diff(low) < stride.unsigned_abs();
        let is_one_block = is_near_cursor
            || forms.iter().all(|form| form.constant == first.constant)
            || offsets.literal().zip(stride.literal()).is_some_and(fits);
        is_one_block.then(|| Ownership::Blocks { group, stride: stride.clone(), offsets })
    }

    fn footprints(&self, group: usize, mut sites: Vec<Access>) -> syn::Result<(Vec<Access>, Ownership)> {
        sites.iter_mut().for_each(|site| blur_secondary_counters(group, site));
        self.numbered(group, sites, None, None)
    }

    /// Numbers the different footprints.
    fn numbered(
        &self,
        group: usize,
        sites: Vec<Access>,
        digits: Option<Digits>,
        fields: Option<Fields>,
    ) -> syn::Result<(Vec<Access>, Ownership)> {
        for site in &sites {
            if site.forms.iter().map(|form| form.steps.len()).sum::<usize>() > MOST_AXES {
                let name = &self.target.name;
                let message = format!("this index has too many terms for `batch!` to follow in `{name}`");
                return refuse(self.algebra.body.source_of(site.occurrence.id), message);
            }
        }
        let (mut footprints, mut known) = (Vec::new(), HashMap::new());
        let mut numbers = vec![0; sites.len()];
        let is_shared = |site: &Access| fields.as_ref().is_some_and(|fields| fields.is_shared(site));
        for kind in [(true, false), (false, false), (false, true)] {
            for (at, site) in
                sites.iter().enumerate().filter(|(_, site)| (site.writes, is_shared(site)) == kind)
            {
                numbers[at] = *known.entry(site.footprint()).or_insert_with(|| {
                    footprints.push(at);
                    footprints.len() - 1
                });
            }
        }
        Ok((sites, Ownership::Footprints { group, footprints, numbers, digits, fields }))
    }
}

/// Whether every write has an axis that is affine in a counter.
fn is_affinely_owned(sites: &[Access]) -> bool {
    let is_affine = |form: &Form| !form.strides.is_empty() && form.opaque.is_empty();
    sites.iter().all(|site| !site.writes || site.forms.iter().any(is_affine))
}

/// In `y[i * w + j] = y[i * w + j - 1]` with an unknown `j`, the `- 1` says nothing about where the block starts.
/// If all accesses are that close together, returns those that do say so.
fn around_a_cursor<'f>(forms: &[&'f Form], stride: &Polynomial) -> Option<Vec<&'f Form>> {
    let room = stride.literal().map_or(SMALL_FACTOR, |stride| stride.saturating_abs().min(SMALL_FACTOR));
    let is_close = |form: &&Form| {
        let shift = form.constant.minus(&forms[0].constant).literal();
        shift.is_some_and(|shift| shift.saturating_abs() < room)
    };
    let directions: BTreeSet<bool> = forms.iter().filter_map(|form| form.open_end_rises()).collect();
    if directions.len() != 1 || !forms.iter().all(is_close) {
        return None;
    }
    let looks_back = |form: &Form| {
        let is_negative = |(atoms, coefficient): (&[AtomId], i64)| atoms.is_empty() && coefficient < 0;
        form.open_end_rises() == Some(true) && form.constant.terms().any(is_negative)
    };
    let ahead: Vec<&Form> = forms.iter().copied().filter(|form| !looks_back(form)).collect();
    Some(if ahead.is_empty() { forms.to_vec() } else { ahead })
}

fn site(algebra: &mut Algebra<'_>, occurrence: Occurrence, levels: &[Level], depth: usize) -> Access {
    let (body, last) = (algebra.body, &levels[depth - 1]);
    let (place, axes) = (body.place(occurrence.id), levels[..depth].iter().flat_map(|level| &level.axes));
    // The counter of `a[j][i]` is `i`, even where `j` starts from it.
    let every_axis = levels.iter().flat_map(|level| &level.axes);
    let mut polynomials: Vec<_> = every_axis.map(|axis| axis.polynomial(algebra, place.guard)).collect();
    let has_counter = polynomials
        .iter()
        .flat_map(Polynomial::atoms)
        .any(|atom| matches!(algebra.atoms[atom], Atom::Counter(_)));
    polynomials.truncate(axes.clone().count());
    Access {
        occurrence,
        end: last.end,
        span: last.span,
        writes: writes(body, place, occurrence.taken),
        is_range: last.axes[0].is_range(),
        first_index: levels[0].axes[0].value.clone(),
        values: axes.map(|axis| axis.value.clone()).collect(),
        forms: polynomials.iter().map(|index| Form::new(algebra, index, has_counter)).collect(),
        polynomials,
    }
}

/// Whether `scatter` may claim whole rows: they come from a table, and nothing inside them varies with the iteration.
fn claims_rows(algebra: &Algebra<'_>, outermost: &[Access], deepest: &[Access]) -> bool {
    outermost.iter().zip(deepest).all(|(row, element)| {
        let is_fixed = |index: &Polynomial| {
            let dependence = algebra.dependence_of(index);
            dependence.counters.is_empty() && !dependence.unknown
        };
        let mut atoms = row.polynomials.iter().flat_map(Polynomial::atoms);
        atoms.any(|atom| matches!(algebra.atoms[atom], Atom::Opaque { .. }))
            && element.polynomials[row.polynomials.len()..].iter().all(is_fixed)
    })
}

/// If all accesses agree on axes that tell the iterations apart, forgets the other axes, and returns true.
fn keep_common_axes(header: &Header, group: usize, sites: &mut [Access]) -> bool {
    let model = sites[0].footprint();
    let is_common = |axis: usize| {
        !sites[0].forms[axis].strides.is_empty()
            && sites.iter().all(|site| site.forms[axis].footprint() == model[axis])
    };
    let common: Vec<bool> = (0..model.len()).map(is_common).collect();
    let owning = || sites[0].forms.iter().zip(&common).filter(|(_, is_common)| **is_common);
    let is_enough = (0..header.groups[group].rank)
        .all(|axis| owning().any(|(form, _)| form.strides.contains_key(&(group, axis))));
    for site in sites.iter_mut().filter(|_| is_enough) {
        site.forms
            .iter_mut()
            .zip(&common)
            .filter(|(_, is_common)| !**is_common)
            .for_each(|(form, _)| *form = Form::any());
    }
    is_enough
}

/// Keeps only the range of other groups' counters, and of a counter that already owns a narrower axis.
fn blur_secondary_counters(group: usize, site: &mut Access) {
    for counter in site.counters() {
        let holders = (0..site.forms.len()).filter(|&axis| site.forms[axis].strides.contains_key(&counter));
        let owner = holders.min_by_key(|&axis| !site.forms[axis].is_point());
        for (axis, form) in site.forms.iter_mut().enumerate() {
            if counter.0 != group || (Some(axis) != owner && !form.is_point()) {
                form.blur(counter, Bounds::Counter(counter));
            }
        }
    }
}
