//! The Go judge, as a child process.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use kubepatch_conformance::case::{Answer, Case};
use kubepatch_conformance::types;
use serde_json::Value;

use crate::faults::Fault;
use crate::{Result, error_kinds};

pub(crate) struct Judge {
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
    /// Spoils kubepatch's answers, to show that they would be noticed.
    pub(crate) fault: Option<Fault>,
}

impl Judge {
    pub(crate) fn start(program: &Path) -> Result<Self> {
        if Command::new(program).arg("types").output()?.stdout != types::RECORDED.as_bytes() {
            let cure = format!("{} types > conformance/runner/types.jsonl", program.display());
            return Err(format!("the recorded Go types are out of date; run `{cure}`").into());
        }
        // It ends when its input closes. Collecting garbage less often halves its CPU time.
        let child = Command::new(program)
            .envs([("GOMAXPROCS", "1"), ("GOGC", "1000")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (questions, answers) = child.stdin.zip(child.stdout).ok_or("the judge has no pipes")?;
        let answers = BufReader::new(answers);
        Ok(Judge { questions, answers, fault: None })
    }

    pub(crate) fn answer(&mut self, case: &Case) -> Answer {
        self.ask(&case.to_json())
    }

    /// The answer to a strategic patch when every list of the object has this much room to grow.
    pub(crate) fn answer_with_spare_capacity(&mut self, case: &Case, spare: usize) -> Answer {
        let mut question = case.to_json();
        question["spare"] = spare.into();
        self.ask(&question)
    }

    fn ask(&mut self, question: &Value) -> Answer {
        self.exchange(question).expect("the judge answers every question")
    }

    fn exchange(&mut self, question: &Value) -> Result<Answer> {
        self.questions.write_all(format!("{question}\n").as_bytes())?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let mut answer: Value = serde_json::from_str(&line)?;
        Ok(match answer["error"].as_str().map(str::to_owned) {
            None => Answer::Document(answer["expect"].take()),
            Some(_) if answer["conflict"] == true => Answer::Conflict,
            Some(cause) if answer["panic"] == true => Answer::Panic(cause),
            Some(message) => {
                Answer::Refusal(error_kinds::of(question["type"] == "json", &message), message)
            }
        })
    }
}
