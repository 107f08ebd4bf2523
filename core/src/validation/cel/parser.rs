//! Builds the tree of an expression, and resolves its names and macros.

use super::Program;
use super::data::RESERVED;
use super::lexer::{Token, tokens};
use super::library::Function;
use super::syntax::{Entry, Expr, Link, Literal, Loop, LoopKind, Operator};
use super::value::TYPE_NAMES;
use crate::text::pattern::Problem::{self, Invalid, Unsupported};

/// How deep brackets and arguments may nest. It bounds the stack of parsing and of evaluating.
const MAX_NESTING: usize = 32;
/// A server takes 100,000 code points.
const MAX_BYTES: usize = 400_000;

const UNEXPECTED: Problem = Invalid("a token is missing or out of place");

/// From the loosest to the tightest.
const PRECEDENCE: [&[(&str, Operator)]; 3] = {
    use Operator::*;
    [
        &[
            ("==", Equal),
            ("!=", NotEqual),
            ("<", Less),
            ("<=", LessOrEqual),
            (">", Greater),
            (">=", GreaterOrEqual),
            ("in", In),
        ],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};

type Parsed<T = Expr> = Result<T, Problem>;

pub(super) fn parse(source: &str) -> Parsed<Program> {
    if source.len() > MAX_BYTES {
        return Err(Unsupported("it is too long"));
    }
    let tokens = tokens(source)?;
    let mut parser = Parser { rest: &tokens, ..Parser::default() };
    let root = parser.expression()?;
    match parser.unknown {
        _ if !parser.rest.is_empty() => Err(UNEXPECTED),
        Some(what) => Err(Unsupported(what)),
        None if parser.undeclared => {
            Err(Invalid("undeclared reference; a rule's variables are self and oldSelf"))
        }
        None => Ok(Program { root, uses_old_self: parser.uses_old_self }),
    }
}

#[derive(Default)]
struct Parser<'t> {
    rest: &'t [Token<'t>],
    variables: Vec<&'t str>,
    depth: usize,
    uses_old_self: bool,
    /// Parsing goes on past an unknown name, so that an error of syntax still shows.
    unknown: Option<&'static str>,
    /// It is an error only if all functions are known, as an unknown macro may bind the name.
    undeclared: bool,
}

impl<'t> Parser<'t> {
    fn next(&mut self) -> Parsed<&'t Token<'t>> {
        self.rest.split_off_first().ok_or(UNEXPECTED)
    }

    fn sees(&self, symbol: &str) -> bool {
        matches!(self.rest, [Token::Symbol(next), ..] if *next == symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.sees(symbol) && self.next().is_ok()
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(UNEXPECTED) }
    }

    fn name(&mut self) -> Parsed<&'t str> {
        if let Token::Name(name) = self.next()? { Ok(name) } else { Err(UNEXPECTED) }
    }

    fn expression(&mut self) -> Parsed {
        if self.depth == MAX_NESTING {
            return Err(Unsupported("it nests too deeply"));
        }
        self.depth += 1;
        let (mut branches, mut last) = (Vec::new(), self.logic(true)?);
        while self.eat("?") {
            branches.push((last, self.logic(true)?));
            self.expect(":")?;
            last = self.logic(true)?;
        }
        self.depth -= 1;
        Ok(if branches.is_empty() { last } else { Expr::Conditional(branches, last.into()) })
    }

    fn logic(&mut self, decisive: bool) -> Parsed {
        let mut terms = Vec::new();
        while terms.is_empty() || self.eat(if decisive { "||" } else { "&&" }) {
            terms.push(if decisive { self.logic(false) } else { self.operations(0) }?);
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { Expr::Logic { decisive, terms } })
    }

    fn operations(&mut self, level: usize) -> Parsed {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let (first, mut rest) = (self.operations(level + 1)?, Vec::new());
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            rest.push((operator, self.operations(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Operations(first.into(), rest) })
    }

    fn unary(&mut self) -> Parsed {
        let symbol = if self.sees("!") { "!" } else { "-" };
        let mut is_odd = false;
        // The sign of an integer is part of its literal.
        while !matches!(self.rest, [Token::Symbol("-"), Token::Int(_), ..]) && self.eat(symbol) {
            is_odd = !is_odd;
        }
        let operand = self.chain()?;
        Ok(match (is_odd, symbol) {
            (false, _) => operand,
            (true, "!") => Expr::Not(operand.into()),
            (true, _) => Expr::Negate(operand.into()),
        })
    }

    fn chain(&mut self) -> Parsed {
        let (start, mut links) = (self.primary()?, Vec::new());
        while self.sees(".") || self.sees("[") {
            links.push(self.link()?);
        }
        if self.sees("{") {
            return Err(Unsupported("it builds a message"));
        }
        Ok(if links.is_empty() { start } else { Expr::Chain(start.into(), links) })
    }

    fn link(&mut self) -> Parsed<Link> {
        let is_index = self.next()? == &Token::Symbol("[");
        let optional = self.eat("?");
        if is_index {
            let index = self.expression()?;
            return self.expect("]").map(|()| Link::Index { index, optional });
        }
        let name = self.name()?;
        if optional || !self.eat("(") {
            return Ok(Link::Select { name: name.to_owned(), optional });
        }
        if let Some(shape) = macro_shape(name, self.argument_count()) {
            return self.bind(shape);
        }
        let mut arguments = self.arguments()?;
        if matches!(name, "or" | "orValue") && arguments.len() == 1 {
            return Ok(Link::Or { fallback: arguments.remove(0), unwraps: name == "orValue" });
        }
        Ok(Link::Call(self.function(name, arguments.first()), arguments))
    }

    /// Looks ahead, because the count decides how many arguments of a macro are variables.
    fn argument_count(&self) -> usize {
        let (mut depth, mut count) = (0, 1);
        for token in self.rest {
            match token {
                Token::Symbol("(" | "[" | "{") => depth += 1,
                Token::Symbol(")" | "]" | "}") if depth == 0 => break,
                Token::Symbol(")" | "]" | "}") => depth -= 1,
                Token::Symbol(",") if depth == 0 => count += 1,
                _ => {}
            }
        }
        count
    }

    fn bind(&mut self, (kind, variables): (LoopKind, usize)) -> Parsed<Link> {
        let outer = self.variables.len();
        for _ in 0..variables {
            let name = self.name().and_then(|name| self.expect(",").map(|()| name));
            self.variables.push(name.map_err(|_| Unsupported("a macro's variable is no name"))?);
        }
        let mut arguments = self.arguments()?;
        self.variables.truncate(outer);
        let (body, filter) = (arguments.pop().ok_or(UNEXPECTED)?, arguments.pop());
        Ok(Link::Loop(Loop { kind, two_variables: variables == 2, filter, body }.into()))
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    fn function(&mut self, name: &str, pattern: Option<&Expr>) -> Function {
        Function::named(name, pattern).unwrap_or_else(|| {
            self.unknown = Some("it calls a function that is not known here");
            Function::default()
        })
    }

    fn primary(&mut self) -> Parsed {
        let int = |number: i128| {
            let number = number.try_into().map_err(|_| Invalid("a number is out of range"))?;
            Ok(Expr::Literal(Literal::Int(number)))
        };
        match self.next()? {
            Token::Literal(literal) => Ok(Expr::Literal(literal.clone())),
            &Token::Int(number) => int(number.into()),
            Token::Symbol("-") => match self.next()? {
                &Token::Int(number) => int(-i128::from(number)),
                Token::Literal(Literal::Double(number)) => {
                    Ok(Expr::Literal(Literal::Double(-number)))
                }
                _ => Err(UNEXPECTED),
            },
            Token::Symbol("(") => self.expression().and_then(|it| self.expect(")").map(|()| it)),
            Token::Symbol("[") => self.entries("]", Self::expression).map(Expr::List),
            Token::Symbol("{") => self.entries("}", Self::pair).map(Expr::Map),
            Token::Symbol(".") => self.name().and(Err(Unsupported("a name starts with a dot"))),
            Token::Symbol(_) => Err(UNEXPECTED),
            Token::Name(name) => self.named(name),
        }
    }

    fn pair(&mut self) -> Parsed<(Expr, Expr)> {
        let key = self.expression()?;
        self.expect(":")?;
        Ok((key, self.expression()?))
    }

    fn entries<T>(&mut self, end: &str, read: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<Entry<T>>> {
        let mut entries = Vec::new();
        while !self.sees(end) && !self.sees(",") {
            entries.push(Entry { optional: self.eat("?"), content: read(self)? });
            if !self.sees(end) {
                self.expect(",")?;
            }
        }
        if entries.is_empty() {
            self.eat(",");
        }
        self.expect(end).map(|()| entries)
    }

    fn named(&mut self, name: &'t str) -> Parsed {
        if RESERVED.contains(&name) {
            return Err(Invalid("a reserved word is used as a name"));
        }
        if self.eat("(") {
            let mut arguments = self.arguments()?;
            if name == "has" && arguments.len() == 1 {
                return presence_test(arguments.remove(0));
            }
            return Ok(Expr::Call(self.function(name, arguments.get(1)), arguments));
        }
        // A function such as `ip.isCanonical` wins over a variable called `ip`.
        if let [Token::Symbol("."), Token::Name(last), Token::Symbol("("), rest @ ..] = self.rest
            && let Some(function) = Function::named(&format!("{name}.{last}"), None)
        {
            self.rest = rest;
            return Ok(Expr::Call(function, self.arguments()?));
        }
        Ok(match self.variables.iter().rposition(|variable| *variable == name) {
            Some(slot) => Expr::Variable(slot),
            None if name == "self" => Expr::SelfValue,
            None if name == "oldSelf" => {
                self.uses_old_self = true;
                Expr::OldSelf
            }
            None => Expr::Literal(self.type_name(name)),
        })
    }

    fn type_name(&mut self, first: &str) -> Literal {
        for full in TYPE_NAMES.into_iter().filter(|full| full.split('.').next() == Some(first)) {
            let tokens =
                || full.split('.').skip(1).flat_map(|it| [Token::Symbol("."), Token::Name(it)]);
            if let Some(rest) = self.rest.strip_prefix(&tokens().collect::<Vec<_>>()[..]) {
                self.rest = rest;
                return Literal::Type(full);
            }
        }
        let is_called = matches!(self.rest, [Token::Symbol("."), _, Token::Symbol("("), ..]);
        if is_called
            || matches!(first, "google" | "kubernetes" | "net")
            || Function::named(first, None).is_some()
        {
            self.unknown = Some("it uses a name that is not known here");
        }
        self.undeclared = true;
        Literal::Null
    }
}

fn presence_test(mut argument: Expr) -> Parsed {
    if let Expr::Chain(_, links) = &mut argument
        && let Some(Link::Select { name, optional: false }) = links.pop()
    {
        links.push(Link::Has(name));
        return Ok(argument);
    }
    Err(Invalid("invalid argument to has() macro"))
}

/// The macro with this name and so many arguments, and how many of them are variables.
fn macro_shape(name: &str, arguments: usize) -> Option<(LoopKind, usize)> {
    Some(match (name, arguments) {
        ("all", 2 | 3) => (LoopKind::All, arguments - 1),
        ("exists", 2 | 3) => (LoopKind::Exists, arguments - 1),
        ("exists_one" | "existsOne", 2 | 3) => (LoopKind::ExistsOne, arguments - 1),
        ("filter", 2) => (LoopKind::Filter, 1),
        ("map", 2 | 3) => (LoopKind::ToList, 1),
        ("transformList", 3 | 4) => (LoopKind::ToList, 2),
        ("transformMap", 3 | 4) => (LoopKind::ToMap, 2),
        ("transformMapEntry", 3 | 4) => (LoopKind::ToMapEntries, 2),
        ("sortBy", 2) => (LoopKind::SortBy, 1),
        ("optMap", 2) => (LoopKind::OptMap, 1),
        ("optFlatMap", 2) => (LoopKind::OptFlatMap, 1),
        _ => return None,
    })
}
