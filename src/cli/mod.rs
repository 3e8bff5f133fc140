//! The command line. The process's arguments go in, and the command's files, messages and exit code come out.
//!
//! Each subcommand has a file of its name, with its arguments and a `run` function. `run.rs` is the command with no
//! subcommand. `inputs`, `progress`, `protection` and `span` hold what several commands share, and
//! `bug_report` is the file that `doctor` writes.
//!
//! clap makes `--help` from the doc comments on the arguments and subcommands, so those are written for users.

mod bench;
mod bug_report;
mod check;
mod doctor;
mod init;
mod inputs;
mod inspect;
mod progress;
mod protection;
mod render;
mod run;
mod schema;
mod solve;
mod span;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::log;

/// Wear your own avatar in an OpenXR headset
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    run: run::RunArguments,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Solve the body for a take, with no GPU, window or headset
    Solve(solve::SolveArguments),
    /// Draw pictures or a video of the avatar, with no window or headset
    Render(render::RenderArguments),
    /// Show how an avatar file is understood
    Inspect(inspect::InspectArguments),
    /// Check a scene and every file that it names
    Check(check::CheckArguments),
    /// Write a commented copy of the built-in scene
    Init(init::InitArguments),
    /// Print the JSON Schema of a scene, for an editor
    Schema(schema::SchemaArguments),
    /// Report what this computer has for VR, and how to get what it lacks
    Doctor(doctor::DoctorArguments),
    /// Time the simulation and the drawing on this computer
    Bench(bench::BenchArguments),
}

/// Runs the `inhabit` program on the process's own arguments.
pub fn main() -> ExitCode {
    let arguments = CommandLine::parse();
    let is_live_run = arguments.command.is_none();
    let log = log::Log::start(is_live_run);
    let outcome = match arguments.command {
        None => run::run(arguments.run),
        Some(CliCommand::Solve(arguments)) => solve::run(arguments),
        Some(CliCommand::Render(arguments)) => render::run(arguments),
        Some(CliCommand::Inspect(arguments)) => inspect::run(arguments),
        Some(CliCommand::Check(arguments)) => check::run(arguments),
        Some(CliCommand::Init(arguments)) => init::run(arguments),
        Some(CliCommand::Schema(arguments)) => schema::run(arguments),
        Some(CliCommand::Doctor(arguments)) => doctor::run(arguments),
        Some(CliCommand::Bench(arguments)) => bench::run(arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log.fail(&error);
            #[cfg(windows)]
            crate::xr::dialog::show_if_console_will_close(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
