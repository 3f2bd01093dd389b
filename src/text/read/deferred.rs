//! Attribute groups and metadata. Their definitions are skipped, and those few that matter are read at the end.

use super::Parser;
use super::cursor::{Name, unescape_text};
use crate::import::{self, METADATA_FLAGS, Settings, accuracy};
use crate::ir::{Attributes, Flags, FunctionId, Type, Value};
use crate::{Error, Result};
use smallvec::SmallVec;

/// What a place in the text is to be read for.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Attributes(FunctionId),
    RequiredGroupSize(FunctionId),
    ParameterNames(FunctionId),
    Range(Value),
    Accuracy(Value),
    ModuleFlags,
}

#[derive(Default)]
pub(super) struct Deferred {
    uses: Vec<(Use, u32)>,
    /// Numbers, each with the place of its definition.
    groups: Vec<(u32, u32)>,
    nodes: Vec<(u32, u32)>,
}

impl Deferred {
    pub fn clear(&mut self) {
        self.uses.clear();
        self.groups.clear();
        self.nodes.clear();
    }
}

fn place_of(definitions: &[(u32, u32)], number: u32) -> Option<u32> {
    definitions.binary_search_by_key(&number, |&(number, _)| number).ok().map(|index| definitions[index].1)
}

/// Enough for all that we look for in a node, so that a huge one is not read again for each of its uses.
const NODE_ELEMENTS: usize = 4;

impl Parser<'_> {
    /// Notes that the text at the cursor is to be read at the end.
    pub fn defer(&mut self, purpose: Use) {
        self.deferred.uses.push((purpose, self.cursor.start()));
    }

    /// `, !kind !node` after an instruction, any number of times.
    #[inline(never)]
    pub fn attachments(&mut self, value: Option<Value>) -> Result<()> {
        let value = value.filter(|&value| import::is_new(&self.builder, value));
        while self.cursor.eat_comma() {
            self.cursor.expect(b'!')?;
            match (self.cursor.word(), value) {
                (b"range", Some(value)) => self.defer(Use::Range(value)),
                (b"fpmath", Some(value)) => self.defer(Use::Accuracy(value)),
                (kind, Some(value)) => {
                    let known = METADATA_FLAGS.iter().find(|(name, _)| name.as_bytes() == kind);
                    self.flagged(value, known.map_or(Flags::empty(), |&(_, flag)| flag));
                }
                _ => {}
            }
            self.skip_node()?;
        }
        Ok(())
    }

    /// `!7`, `!{...}`, `!"text"` or `!DILocation(...)`.
    pub fn skip_node(&mut self) -> Result<()> {
        if !self.cursor.eat_exact(b" !") {
            self.cursor.eat_word("distinct");
            self.cursor.expect(b'!')?;
        }
        match self.cursor.byte(0) {
            b'0'..=b'9' => self.cursor.number().map(drop),
            b'"' => self.cursor.string().map(drop),
            _ => {
                self.cursor.word();
                self.cursor.skip_group()
            }
        }
    }

    /// `!name = ...`
    pub fn node_definition(&mut self) -> Result<()> {
        let name = self.cursor.name(b'!')?;
        self.cursor.equals()?;
        self.cursor.eat_word("distinct");
        match name {
            Name::Number(number) => self.deferred.nodes.push((number, self.cursor.start())),
            Name::Text(b"llvm.module.flags") => self.defer(Use::ModuleFlags),
            Name::Text(_) => {}
        }
        self.skip_node()
    }

    /// After `attributes`.
    pub fn group_definition(&mut self) -> Result<()> {
        self.cursor.expect(b'#')?;
        let number = self.cursor.number()?;
        self.cursor.equals()?;
        self.deferred.groups.push((number, self.cursor.start() + 1));
        self.cursor.skip_group()
    }

    pub fn read_deferred(&mut self) -> Result<()> {
        self.deferred.groups.sort_unstable();
        self.deferred.nodes.sort_unstable();
        let mut groups = Vec::new();
        for index in 0..self.deferred.uses.len() {
            let (purpose, offset) = self.deferred.uses[index];
            self.cursor = self.cursor.at(offset);
            self.read_use(purpose, &mut groups).map_err(|error| error.at(offset))?;
        }
        Ok(())
    }

    fn read_use(&mut self, purpose: Use, groups: &mut Vec<Option<Settings>>) -> Result<()> {
        match purpose {
            Use::Attributes(function) => {
                let mut settings = Settings::default();
                self.settings(&mut settings, Some(groups))?;
                let attributes = &mut self.builder.module_mut().functions[function].attributes;
                let Attributes { required_group_size, byte_descriptors, .. } = *attributes;
                *attributes = Attributes { required_group_size, ..settings.finish() };
                attributes.byte_descriptors |= byte_descriptors;
            }
            Use::RequiredGroupSize(function) => {
                let [(_, x), (_, y), (_, z)] = self.node_numbers()?[..] else {
                    return Err(Error::invalid("!reqd_work_group_size must be three numbers"));
                };
                let size = [x, y, z].map(|count| count as u32);
                self.builder.module_mut().functions[function].attributes.required_group_size = Some(size);
            }
            Use::ParameterNames(function) => {
                self.enter_node()?;
                for index in 0..self.builder.module().functions[function].param_names.len() {
                    if index > 0 && !self.cursor.eat_comma() || !self.cursor.eat(b'!') {
                        break;
                    }
                    self.builder.module_mut().functions[function].param_names[index] =
                        unescape_text(self.cursor.string()?);
                }
            }
            // Several ranges are a promise that is safe to ignore.
            Use::Range(value) => match self.node_numbers()?[..] {
                [(ty, low), (_, high)] if ty == self.builder.type_of(value) => self.builder.set_range(value, low, high),
                _ => {}
            },
            Use::Accuracy(value) => match self.node_numbers()?[..] {
                [(Type::FLOAT, bits)] => self.builder.add_flags(value, accuracy(f32::from_bits(bits as u32))),
                _ => return Err(Error::invalid("!fpmath must be one float")),
            },
            Use::ModuleFlags => self.module_flags()?,
        }
        Ok(())
    }

    /// Reads attributes up to the first thing that is none. `groups` has what is known of each group so far.
    fn settings(&mut self, settings: &mut Settings, mut groups: Option<&mut Vec<Option<Settings>>>) -> Result<()> {
        loop {
            let start = self.cursor;
            match (self.cursor.peek(), &mut groups) {
                (b'"', _) => {
                    let (key, value) = self.string_attribute()?;
                    settings.set(key, value).map_err(|error| start.error(error))?;
                }
                (b'#', Some(groups)) => {
                    self.cursor.bump(1);
                    let number = self.cursor.number()?;
                    // LLVM takes a group that is never defined to be empty.
                    let Ok(index) = self.deferred.groups.binary_search_by_key(&number, |group| group.0) else {
                        continue;
                    };
                    groups.resize(self.deferred.groups.len(), None);
                    if groups[index].is_none() {
                        let group = groups[index].insert(Settings::default());
                        self.elsewhere(self.deferred.groups[index].1, |parser| parser.settings(group, None))?;
                    }
                    groups[index].iter().for_each(|group| settings.merge(group));
                }
                _ if self.skip_function_attribute()? => {}
                _ => return Ok(()),
            }
        }
    }

    /// Goes into the node at the cursor, or the one that it names.
    fn enter_node(&mut self) -> Result<()> {
        self.cursor.expect(b'!')?;
        if self.cursor.byte(0).is_ascii_digit() {
            let number = self.cursor.number()?;
            let place = place_of(&self.deferred.nodes, number);
            self.cursor = self.cursor.at(place.ok_or_else(|| Error::invalid(format!("!{number} is not defined")))?);
            self.cursor.expect(b'!')?;
        }
        self.cursor.expect(b'{')
    }

    fn node_numbers(&mut self) -> Result<SmallVec<[(Type, u64); NODE_ELEMENTS]>> {
        self.enter_node()?;
        let mut numbers = SmallVec::new();
        while numbers.len() < NODE_ELEMENTS && (numbers.is_empty() || self.cursor.eat_comma()) {
            let value = self.typed_constant()?;
            let Some(bits) = self.builder.module().constant_bits(value) else { return Ok(SmallVec::new()) };
            numbers.push((self.builder.type_of(value), bits));
        }
        Ok(numbers)
    }

    fn module_flags(&mut self) -> Result<()> {
        let mut version = 500;
        self.enter_node()?;
        self.list(b'}', |parser| {
            parser.elsewhere(parser.cursor.offset(), |flag| {
                flag.enter_node()?;
                flag.typed_constant()?;
                flag.cursor.comma()?;
                flag.cursor.expect(b'!')?;
                if import::VERSION_FLAGS.contains(&flag.cursor.string()?) {
                    flag.cursor.comma()?;
                    let number = flag.typed_constant()?;
                    version = flag.builder.module().constant_bits(number).unwrap_or(version);
                }
                Ok(())
            })?;
            parser.skip_node()
        })?;
        import::set_code_object_version(self.builder.module_mut(), version)
    }
}
