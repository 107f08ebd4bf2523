//! Builds the tree of an expression.

use std::sync::OnceLock;

use super::lexer::{OUT_OF_RANGE, Token, tokens};
use super::{Branch, Call, Connective, Element, Expr, Id, Kind, Link, Literal, Step, Tree};
use crate::cel::library::Style;
use crate::cel::problem::Compiled;
use crate::cel::{Environment, Problem};

/// How deep brackets and arguments may nest. It bounds the stack of every stage.
const MAX_NESTING: usize = 32;
/// A server's limit.
const MAX_CHARACTERS: usize = 100_000;

/// The binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 3] =
    [&["==", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "%"]];

pub(crate) fn parse(source: &str, environment: &Environment) -> Compiled<Tree> {
    if source.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(Problem::invalid(0, format_args!("it has over {MAX_CHARACTERS} characters")));
    }
    let lexed = tokens(source)?;
    let mut parser = Parser {
        environment,
        rest: &lexed.tokens,
        starts: &lexed.starts,
        positions: Vec::new(),
        locals: Vec::new(),
        depth: 0,
        uses_old_self: false,
    };
    let root = parser.expression()?;
    if !parser.rest.is_empty() {
        return Err(parser.unexpected());
    }
    Ok(Tree { root, positions: parser.positions, uses_old_self: parser.uses_old_self })
}

pub(super) struct Parser<'t> {
    pub(super) environment: &'t Environment,
    pub(super) rest: &'t [Token<'t>],
    starts: &'t [usize],
    positions: Vec<usize>,
    /// The variables of the enclosing macros.
    pub(super) locals: Vec<&'t str>,
    depth: usize,
    pub(super) uses_old_self: bool,
}

/// Tokens and nodes.
impl<'t> Parser<'t> {
    fn position(&self) -> usize {
        self.starts[self.starts.len() - 1 - self.rest.len()]
    }

    /// Numbers a node that starts at the next token.
    pub(super) fn new_id(&mut self) -> Id {
        self.positions.push(self.position());
        self.positions.len() - 1
    }

    pub(super) fn invalid(&self, id: Id, message: impl std::fmt::Display) -> Problem {
        Problem::invalid(self.positions[id], message)
    }

    pub(super) fn unsupported(&self, id: Id, message: &str) -> Problem {
        Problem::unsupported(self.positions[id], message)
    }

    fn unexpected(&self) -> Problem {
        let message = match self.rest.first() {
            None => "syntax error: it ends too soon".to_owned(),
            Some(Token::Name(text) | Token::Symbol(text)) => {
                format!("syntax error: '{text}' is out of place")
            }
            Some(_) => "syntax error: a literal is out of place".to_owned(),
        };
        Problem::invalid(self.position(), message)
    }

    pub(super) fn skip(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    pub(super) fn sees(&self, symbol: &str) -> bool {
        matches!(self.rest, [Token::Symbol(next), ..] if *next == symbol)
    }

    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.sees(symbol);
        if is_next {
            self.skip(1);
        }
        is_next
    }

    pub(super) fn expect(&mut self, symbol: &str) -> Compiled<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn name(&mut self) -> Compiled<&'t str> {
        let [Token::Name(name), ..] = self.rest else { return Err(self.unexpected()) };
        self.skip(1);
        Ok(name)
    }

    /// `start`, followed by one more link.
    fn linked(&mut self, mut start: Expr, id: Id, step: Step) -> Expr {
        let link = Link { id, step };
        if let Kind::Chain(_, links) = &mut *start.kind {
            links.push(link);
            return Expr { id, ..start };
        }
        Expr { id, kind: Kind::Chain(start, vec![link]).into() }
    }
}

/// The grammar.
impl<'t> Parser<'t> {
    pub(super) fn expression(&mut self) -> Compiled<Expr> {
        if self.depth == MAX_NESTING {
            return Err(Problem::unsupported(self.position(), "it nests too deeply"));
        }
        self.depth += 1;
        let first = self.logic(Connective::Or)?;
        let whole = if self.sees("?") { self.conditional(first) } else { Ok(first) };
        self.depth -= 1;
        whole
    }

    fn conditional(&mut self, first_condition: Expr) -> Compiled<Expr> {
        let id = self.new_id();
        let mut branches = Vec::new();
        let mut last = first_condition;
        while self.eat("?") {
            branches.push(Branch { condition: last, result: self.logic(Connective::Or)? });
            self.expect(":")?;
            last = self.logic(Connective::Or)?;
        }
        Ok(Expr { id, kind: Kind::Conditional { branches, otherwise: last }.into() })
    }

    fn logic(&mut self, connective: Connective) -> Compiled<Expr> {
        let symbol = match connective {
            Connective::Or => "||",
            Connective::And => "&&",
        };
        let mut terms = Vec::new();
        while terms.is_empty() || self.eat(symbol) {
            terms.push(match connective {
                Connective::Or => self.logic(Connective::And),
                Connective::And => self.operations(0),
            }?);
        }
        if terms.len() == 1 {
            return Ok(terms.remove(0));
        }
        Ok(Expr { id: self.new_id(), kind: Kind::Logic(connective, terms).into() })
    }

    fn operations(&mut self, level: usize) -> Compiled<Expr> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.operations(level + 1)?;
        while let Some(symbol) = operators.iter().find(|symbol| self.sees(symbol)) {
            let id = self.new_id();
            self.skip(1);
            let right = self.operations(level + 1)?;
            left = self.linked(left, id, operator(symbol, Some(right)));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Compiled<Expr> {
        if !self.sees("!") && !self.sees("-") {
            return self.chain();
        }
        let id = self.new_id();
        let symbol = if self.sees("!") { "!" } else { "-" };
        let mut is_odd = false;
        while !self.sees_negative_number() && self.eat(symbol) {
            is_odd = !is_odd;
        }
        let operand = self.chain()?;
        Ok(if is_odd { self.linked(operand, id, operator(symbol, None)) } else { operand })
    }

    /// The sign of a number is part of its literal.
    fn sees_negative_number(&self) -> bool {
        matches!(
            self.rest,
            [Token::Symbol("-"), Token::Int(_) | Token::Literal(Literal::Double(_)), ..]
        )
    }

    fn chain(&mut self) -> Compiled<Expr> {
        let mut chain = self.primary()?;
        while self.sees(".") || self.sees("[") {
            let id = self.new_id();
            let step = if self.sees("[") { self.index() } else { self.member(id) }?;
            chain = self.linked(chain, id, step);
        }
        Ok(chain)
    }

    fn index(&mut self) -> Compiled<Step> {
        self.expect("[")?;
        let name = if self.eat("?") { "[?]" } else { "[]" };
        let index = self.expression()?;
        self.expect("]")?;
        Ok(operator(name, Some(index)))
    }

    fn member(&mut self, id: Id) -> Compiled<Step> {
        self.expect(".")?;
        if self.eat("?") {
            return Ok(Step::SelectOptional(self.name()?.to_owned()));
        }
        let name = self.name()?;
        if !self.eat("(") {
            return Ok(Step::Select(name.to_owned()));
        }
        match self.macro_form(name) {
            Some(form) => self.macro_call(id, form),
            None => self.call(id, name, Style::Method).map(Step::Call),
        }
    }

    /// Reads up to the closing parenthesis.
    pub(super) fn arguments(&mut self) -> Compiled<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Compiled<Expr> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        let id = self.new_id();
        match self.rest.first() {
            Some(Token::Name(_)) => self.named(id),
            Some(Token::Symbol("[")) => self.list(id),
            Some(Token::Symbol("{")) => self.map(id),
            _ => self.literal(id),
        }
    }

    fn literal(&mut self, id: Id) -> Compiled<Expr> {
        let is_negative = self.sees_negative_number() && self.eat("-");
        let literal = match self.rest {
            [Token::Int(size), ..] => {
                let number = if is_negative { -i128::from(*size) } else { i128::from(*size) };
                Literal::Int(number.try_into().map_err(|_| self.invalid(id, OUT_OF_RANGE))?)
            }
            [Token::Literal(Literal::Double(size)), ..] if is_negative => Literal::Double(-size),
            [Token::Literal(literal), ..] => literal.clone(),
            [Token::Symbol("."), Token::Name(_), ..] => {
                return Err(self.unsupported(id, "a name starts with a dot"));
            }
            _ => return Err(self.unexpected()),
        };
        self.skip(1);
        Ok(Expr { id, kind: Kind::Literal(literal).into() })
    }

    fn list(&mut self, id: Id) -> Compiled<Expr> {
        let items = self.separated("[", "]", |parser| {
            let is_optional = parser.eat("?");
            Ok(Element { is_optional, value: parser.expression()? })
        })?;
        Ok(Expr { id, kind: Kind::List(items).into() })
    }

    fn map(&mut self, id: Id) -> Compiled<Expr> {
        let entries = self.separated("{", "}", |parser| parser.entry(Self::expression))?;
        Ok(Expr { id, kind: Kind::Map(entries).into() })
    }

    /// A key or a field's name, and its value.
    pub(super) fn entry<K>(&mut self, key: fn(&mut Self) -> Compiled<K>) -> Compiled<(K, Element)> {
        let is_optional = self.eat("?");
        let key = key(self)?;
        self.expect(":")?;
        Ok((key, Element { is_optional, value: self.expression()? }))
    }

    /// Parts between brackets. One comma may follow the last part, even if there is none.
    pub(super) fn separated<T>(
        &mut self,
        open: &str,
        close: &str,
        part: fn(&mut Self) -> Compiled<T>,
    ) -> Compiled<Vec<T>> {
        self.expect(open)?;
        let mut parts = Vec::new();
        if !self.eat(",") {
            while !self.sees(close) {
                parts.push(part(self)?);
                if !self.eat(",") {
                    break;
                }
            }
        }
        self.expect(close).map(|()| parts)
    }
}

fn operator(name: &'static str, right: Option<Expr>) -> Step {
    Step::Call(Box::new(Call {
        name,
        style: Style::Function,
        arguments: Vec::from_iter(right),
        overloads: OnceLock::new(),
        pattern: None,
    }))
}
