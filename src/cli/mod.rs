//! The command line, with a file for each subcommand.

mod bench;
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
    command: Option<Command>,
    #[command(flatten)]
    run: run::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Solve the body for a take, with no GPU, window or headset
    Solve(solve::Arguments),
    /// Draw pictures or a video of the avatar, with no window or headset
    Render(render::Arguments),
    /// Show how an avatar file is understood
    Inspect(inspect::Arguments),
    /// Check a scene and every file that it names
    Check(check::Arguments),
    /// Write a commented copy of the built-in scene
    Init(init::Arguments),
    /// Print the JSON Schema of a scene, for an editor
    Schema(schema::Arguments),
    /// Report what this computer has for VR, and how to get what it lacks
    Doctor(doctor::Arguments),
    /// Time the simulation and the drawing on this computer
    Bench(bench::Arguments),
}

/// Runs the `inhabit` program on the process's own arguments.
pub fn main() -> ExitCode {
    let arguments = CommandLine::parse();
    let log = log::Log::start(arguments.command.is_none());
    let outcome = match arguments.command {
        None => run::run(arguments.run),
        Some(Command::Solve(arguments)) => solve::run(arguments),
        Some(Command::Render(arguments)) => render::run(arguments),
        Some(Command::Inspect(arguments)) => inspect::run(arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Init(arguments)) => init::run(arguments),
        Some(Command::Schema(arguments)) => schema::run(arguments),
        Some(Command::Doctor(arguments)) => doctor::run(arguments),
        Some(Command::Bench(arguments)) => bench::run(arguments),
    };
    outcome.map_or_else(
        |error| {
            log.fail(&error);
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
