//! Runs statements on abstract values.

use rustc_hash::FxHashMap;

use super::{Frame, Location, Place, Slot, State, Value, Varies, merge};
use crate::sema::Form;
use crate::syntax::ast::*;

/// The threads that have jumped to one place, and how the reasons for it differ.
#[derive(Debug, Default)]
pub struct Landing<'a> {
    pub state: State<'a>,
    pub varies: Varies,
    /// How many conditions stand around the statement that they leave.
    depth: usize,
}

#[derive(Debug, Default)]
pub struct Jumps<'a> {
    breaks: Vec<Landing<'a>>,
    continues: Vec<Landing<'a>>,
    pub returns: Landing<'a>,
    pub result: Value<'a>,
    gotos: Landing<'a>,
    /// The state at the head of each loop, kept so that a loop in a loop settles at once.
    heads: FxHashMap<StmtId, State<'a>>,
    /// The state from which each `switch` goes to its labels.
    selectors: Vec<State<'a>>,
}

impl<'a> Landing<'a> {
    fn take(&mut self, state: &mut State<'a>, conditions: &[Varies]) {
        self.varies |= conditions[self.depth..].iter().copied().collect();
        merge(&mut self.state, state.take());
    }
}

impl<'a> Frame<'_, '_, 'a> {
    pub(super) fn statement(&mut self, statement: StmtId) {
        let Stmt { span, kind } = &self.tree[statement];
        if !self.model.words(self.function.file()).on_device(span.start) {
            return;
        }
        deeper(|| match kind {
            StmtKind::Declare(all) => all.iter().for_each(|&it| self.declare(it)),
            StmtKind::Expr(expr) => _ = self.value(*expr),
            StmtKind::Block(all) => {
                let was_alone = self.is_alone;
                all.iter().for_each(|&it| self.statement(it));
                self.is_alone = was_alone;
            }
            StmtKind::If {
                init,
                condition,
                then,
                otherwise,
                ..
            } => {
                init.iter().for_each(|&it| self.statement(it));
                let arm = |arm: Option<StmtId>| {
                    move |frame: &mut Self| arm.into_iter().for_each(|it| frame.statement(it))
                };
                self.branch(*condition, arm(Some(*then)), arm(*otherwise));
            }
            StmtKind::Loop(repetition) => self.repeat(statement, repetition),
            StmtKind::Switch {
                init,
                condition,
                body,
            } => {
                init.iter().for_each(|&it| self.statement(it));
                self.switch(*condition, *body);
            }
            StmtKind::Label => {
                merge(
                    &mut self.state,
                    self.jumps.selectors.last().cloned().flatten(),
                );
                merge(&mut self.state, self.jumps.gotos.state.clone());
                self.rejoin(0, self.jumps.gotos.varies);
            }
            StmtKind::Return(value) => {
                let ty = self.model.declared_result(self.function);
                let value = match value.map(|it| (it, &self.tree[it].kind)) {
                    Some((list, ExprKind::List(_))) => self.initialise(ty, list),
                    Some((value, _)) => self.value(value).with(self.constructed(value)),
                    None => Value::default(),
                };
                self.jumps.result.join(&value);
                self.jumps.returns.take(&mut self.state, &self.conditions);
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Goto => {
                let landing = match kind {
                    StmtKind::Break => self.jumps.breaks.last_mut(),
                    StmtKind::Continue => self.jumps.continues.last_mut(),
                    _ => Some(&mut self.jumps.gotos),
                };
                landing
                    .into_iter()
                    .for_each(|it| it.take(&mut self.state, &self.conditions));
            }
        });
    }

    /// Runs a function's body, and again while a `goto` brings something new to a label.
    pub(super) fn body(&mut self, body: StmtId) {
        let start = self.state.clone();
        loop {
            let known = (self.jumps.gotos.state.clone(), self.jumps.gotos.varies);
            self.statement(body);
            if (&self.jumps.gotos.state, self.jumps.gotos.varies) == (&known.0, known.1) {
                return;
            }
            self.state.clone_from(&start);
        }
    }

    pub(super) fn declare(&mut self, id: VariableId) {
        let (model, variable) = (self.model, &self.tree[id]);
        if !variable.is_private() {
            return;
        }
        let location = Location {
            places: [Place {
                slot: Slot::Variable(id),
                path: [].into_iter().collect(),
            }]
            .into(),
            ..Location::default()
        };
        let ty = model.type_of_variable(self.function.with(id));
        let span = Span::new(
            variable.span.start,
            variable
                .value
                .map_or(variable.span, |it| self.tree[it].span)
                .end,
        );
        let mut calls = model.calls_within(self.function, span);
        let construction = calls.find(|it| it.variable == Some(id) && it.form == Form::Construct);
        let value = match (variable.value, construction) {
            (Some(value), _) if variable.ty.is_reference() || ty.is_pointer() => {
                let target = if variable.ty.is_reference() {
                    self.locate(value)
                } else {
                    self.pointee(value)
                };
                self.alias(id, target)
            }
            (_, Some(call)) => self.construct(call),
            (Some(value), None) => self.initialise(&ty, value),
            (None, None) => self.defaults(&ty),
        };
        // No thread sees it beyond the place where threads next meet.
        self.put(&location.places[0], &value, true);
        if let Some(call) = model
            .calls_within(self.function, span)
            .find(|it| it.variable == Some(id) && it.form == Form::Destroy)
        {
            self.call_with(call, location);
        }
    }

    /// Notes what a pointer or reference leads to, and returns its own value.
    pub(super) fn alias(&mut self, id: VariableId, target: Location<'a>) -> Value<'a> {
        let known = self.aliases.entry(id).or_default();
        for place in target.places {
            if !known.contains(&place) {
                known.push(place);
            }
        }
        target.rest
    }

    /// Runs two arms, of which a condition chooses one. Returns how the condition differs.
    pub(super) fn branch(
        &mut self,
        condition: ExprId,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) -> Varies {
        let varies = self.condition(condition);
        let (was_alone, first) = (self.is_alone, self.stores.len());
        let picks_one = |wanted: bool| {
            was_alone || (varies.contains(Varies::LANE) && self.picks_one(condition, wanted))
        };
        let alone = [picks_one(true), picks_one(false)];
        self.conditions.push(varies);
        let before = self.state.clone();
        self.is_alone = alone[0];
        yes(self);
        let after_yes = std::mem::replace(&mut self.state, before);
        self.is_alone = alone[1];
        no(self);
        self.conditions.pop();
        self.is_alone = match (&after_yes, &self.state) {
            (None, _) => alone[1],
            (_, None) => alone[0],
            _ => was_alone,
        };
        let both_go_on = after_yes.is_some() && self.state.is_some();
        merge(&mut self.state, after_yes);
        if both_go_on {
            self.rejoin(first, varies);
        }
        varies
    }

    fn condition(&mut self, condition: ExprId) -> Varies {
        let varies = self.value(condition).whole().uneven();
        self.note(condition, varies)
    }

    /// Whether a condition has the `wanted` truth only where two values are equal, as in `lane == 0`.
    fn picks_one(&self, condition: ExprId, wanted: bool) -> bool {
        let either =
            |left, right| deeper(|| self.picks_one(left, wanted) || self.picks_one(right, wanted));
        match self.tree[self.tree.without_parentheses(condition)].kind {
            ExprKind::Binary("==", ..) => wanted,
            ExprKind::Binary("!=", ..) => !wanted,
            ExprKind::Binary("&&", left, right) => wanted && either(left, right),
            ExprKind::Binary("||", left, right) => !wanted && either(left, right),
            ExprKind::Binary("<" | ">" | "<=" | ">=", ..) | ExprKind::Call(..) => false,
            ExprKind::Unary("!", inner) => self.picks_one(inner, !wanted),
            ExprKind::Local(id)
                if let Some(value) = self.tree[id].value.filter(|&it| it < condition) =>
            {
                self.picks_one(value, wanted)
            }
            _ => !wanted,
        }
    }

    fn landing(&self) -> Landing<'a> {
        Landing {
            depth: self.conditions.len(),
            ..Landing::default()
        }
    }

    fn switch(&mut self, condition: ExprId, body: StmtId) {
        let (varies, first) = (self.condition(condition), self.stores.len());
        self.jumps.breaks.push(self.landing());
        self.jumps.selectors.push(self.state.clone());
        self.conditions.push(varies);
        self.statement(body);
        self.conditions.pop();
        merge(&mut self.state, self.jumps.selectors.pop().flatten());
        let breaks = self.jumps.breaks.pop().unwrap_or_default();
        merge(&mut self.state, breaks.state);
        self.rejoin(first, varies | breaks.varies);
    }

    fn repeat(&mut self, id: StmtId, repetition: &Loop) {
        if !self.is_alone {
            self.analysis.found.crowded.insert(self.function.with(id));
        }
        repetition.init.iter().for_each(|&it| self.statement(it));
        let (first, mut exits) = (self.stores.len(), self.landing());
        merge(&mut self.state, self.jumps.heads.remove(&id).flatten());
        loop {
            let head = self.state.clone();
            self.stores.truncate(first);
            self.jumps.breaks.push(exits);
            self.round(repetition);
            exits = self.jumps.breaks.pop().unwrap_or_default();
            merge(&mut self.state, head.clone());
            if self.state == head {
                self.jumps.heads.insert(id, head);
                break;
            }
        }
        self.state = exits.state;
        self.rejoin(first, exits.varies);
    }

    /// How the results differ of the calls that `->` on an object, or a loop over one, implies.
    pub(super) fn implied(&mut self, element: ExprId) -> Varies {
        let calls = self
            .model
            .calls_within(self.function, self.tree[element].span);
        let own = calls.filter(|it| it.expr == Some(element) && !it.callees.functions.is_empty());
        own.map(|it| self.call(it).whole().uneven()).collect()
    }

    fn round(&mut self, repetition: &Loop) {
        let test = |frame: &mut Self| {
            let range = repetition
                .init
                .filter(|_| repetition.form == LoopForm::Range);
            let range = range.and_then(|it| frame.tree.own_expressions(it).pop());
            let varies = match (
                repetition.condition,
                range.map(|it| (it, &frame.tree[it].kind)),
            ) {
                (Some(condition), _) => frame.condition(condition),
                (_, Some((element, &ExprKind::Unary(_, range)))) => {
                    let is_fixed = frame.model.type_of(frame.function.with(range)).is_array();
                    let varies = if is_fixed {
                        Varies::empty()
                    } else {
                        frame.value(range).whole() | frame.implied(element)
                    };
                    frame.note(element, varies)
                }
                _ => return Varies::empty(),
            };
            if let Some(exits) = frame.jumps.breaks.last_mut() {
                exits.varies |= varies;
                merge(&mut exits.state, frame.state.clone());
            }
            varies
        };
        let is_do = repetition.form == LoopForm::Do;
        let varies = if is_do { Varies::empty() } else { test(self) };
        self.conditions.push(varies);
        let first = self.stores.len();
        self.jumps.continues.push(self.landing());
        self.statement(repetition.body);
        let continues = self.jumps.continues.pop().unwrap_or_default();
        merge(&mut self.state, continues.state);
        self.rejoin(first, continues.varies);
        repetition.step.iter().for_each(|&it| _ = self.value(it));
        self.conditions.pop();
        if is_do {
            test(self);
        }
    }
}
