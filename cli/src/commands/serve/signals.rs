//! The signals that end a server, and passing them on to the command that it runs.

#[cfg(unix)]
pub use self::unix::{Signals, exit_code};
#[cfg(windows)]
pub use self::windows::{Signals, exit_code};

#[cfg(unix)]
mod unix {
    use std::io::{self, IsTerminal};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus};
    use std::task::Poll;

    use rustix::process::{Pid, Signal, kill_process};
    use tokio::runtime::{Builder, Runtime};
    use tokio::signal::unix::{self, SignalKind};

    /// From its making on, these signals no longer end the process.
    pub struct Signals {
        runtime: Runtime,
        streams: Vec<(Signal, unix::Signal)>,
    }

    impl Signals {
        pub fn catch() -> io::Result<Self> {
            let mut caught = vec![Signal::INT, Signal::TERM, Signal::CHILD];
            if !ignores_hangup() {
                caught.push(Signal::HUP);
            }
            let runtime = Builder::new_current_thread().enable_io().build()?;
            let mut streams = Vec::new();
            for signal in caught {
                let _inside = runtime.enter();
                streams.push((signal, unix::signal(SignalKind::from_raw(signal.as_raw()))?));
            }
            Ok(Self { runtime, streams })
        }

        pub fn wait_for_stop(mut self) {
            while self.next() == Signal::CHILD {}
        }

        /// The child decides what a signal means, and has the server until it has ended.
        pub fn wait_for(mut self, mut child: Child) -> io::Result<ExitStatus> {
            loop {
                if let Some(status) = child.try_wait()? {
                    return Ok(status);
                }
                match self.next() {
                    Signal::CHILD => {}
                    // A terminal sends Ctrl-C to the child too, and a second would cut its cleanup short.
                    Signal::INT if io::stdin().is_terminal() => {}
                    signal => kill_process(Pid::from_child(&child), signal)?,
                }
            }
        }

        fn next(&mut self) -> Signal {
            self.runtime.block_on(std::future::poll_fn(|context| {
                for (signal, stream) in &mut self.streams {
                    if stream.poll_recv(context).is_ready() {
                        return Poll::Ready(*signal);
                    }
                }
                Poll::Pending
            }))
        }
    }

    /// As it does under `nohup`, which catching the signal would undo. Only Linux tells.
    fn ignores_hangup() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
        mask.is_some_and(|mask| mask & 1 << (Signal::HUP.as_raw() - 1) != 0)
    }

    /// As a shell gives it.
    pub fn exit_code(status: ExitStatus) -> u8 {
        status.code().or(status.signal().map(|signal| 128 + signal)).map_or(1, |code| code as u8)
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::process::{Child, ExitStatus};

    use tokio::runtime::{Builder, Runtime};
    use tokio::signal::windows::{CtrlC, ctrl_c};

    /// From its making on, Ctrl-C no longer ends the process.
    pub struct Signals {
        runtime: Runtime,
        stream: CtrlC,
    }

    impl Signals {
        pub fn catch() -> io::Result<Self> {
            let runtime = Builder::new_current_thread().enable_io().build()?;
            let stream = runtime.block_on(async { ctrl_c() })?;
            Ok(Self { runtime, stream })
        }

        pub fn wait_for_stop(mut self) {
            self.runtime.block_on(self.stream.recv());
        }

        /// The console sends Ctrl-C to the child too.
        pub fn wait_for(self, mut child: Child) -> io::Result<ExitStatus> {
            child.wait()
        }
    }

    pub fn exit_code(status: ExitStatus) -> u8 {
        status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
    }
}
