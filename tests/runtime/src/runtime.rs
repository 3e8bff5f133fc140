//! The state of the whole runtime, and its progress through the script.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use openxr_sys::Result as Code;

use crate::actions::Actions;
use crate::instance::Event;
use crate::profiles::Behaviour;
use crate::session::Session;
use crate::vulkan::Vulkan;
use crate::{Connection, JournalEntry, SCRIPT_VARIABLE, Script, Step, Until, World};

/// `Err` holds any result but plain success, so it may also be one that is not an error.
pub type Outcome = Result<(), Code>;

pub struct Runtime {
    pub script: Script,
    pub behaviour: Behaviour,
    /// The script's folder, in which the journal and the pictures go.
    pub folder: PathBuf,
    journal: File,
    /// The index of the step that is playing, and how many ticks of it have begun.
    pub step_index: usize,
    pub step_ticks: u32,
    /// Whether the last step has ended.
    pub is_finished: bool,
    /// The function that is being called.
    function: &'static str,
    last_handle: u64,
    pub instance: InstanceState,
}

/// All that lasts only as long as an OpenXR instance.
#[derive(Default)]
pub struct InstanceState {
    pub extensions: Vec<String>,
    pub is_lost: bool,
    pub has_asked_requirements: bool,
    /// A path's number is its index here plus 1.
    pub paths: Vec<String>,
    pub events: VecDeque<Event>,
    pub actions: Actions,
    pub vulkan: Option<Vulkan>,
    pub session: Option<Session>,
}

/// Runs the body of the OpenXR `function`, unless the script makes it fail.
pub fn enter(function: &'static str, body: impl FnOnce(&mut Runtime) -> Outcome) -> Code {
    static RUNTIME: LazyLock<Mutex<Runtime>> = LazyLock::new(|| Mutex::new(Runtime::load()));

    let runtime = &mut *RUNTIME.lock().unwrap();
    runtime.function = function;
    let needs_instance =
        !["xrDestroy", "xrCreateInstance", "xrEnumerateInstance"].iter().any(|start| function.starts_with(start));
    if needs_instance && runtime.instance.is_lost {
        return Code::ERROR_INSTANCE_LOST;
    }
    runtime.fail_if_scripted(function).and_then(|()| body(runtime)).err().unwrap_or(Code::SUCCESS)
}

impl Runtime {
    fn load() -> Self {
        let path = PathBuf::from(std::env::var_os(SCRIPT_VARIABLE).expect("no script is named"));
        let script: Script = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let folder = path.parent().unwrap().to_owned();
        let mut runtime = Self {
            behaviour: script.profile.behaviour(),
            script,
            journal: File::create(folder.join("journal.jsonl")).unwrap(),
            folder,
            step_index: 0,
            step_ticks: 0,
            is_finished: false,
            function: "",
            last_handle: 0,
            instance: InstanceState::default(),
        };
        runtime.note(JournalEntry::Step(0));
        runtime
    }

    pub fn step(&self) -> &Step {
        &self.script.steps[self.step_index]
    }

    pub fn world(&self) -> &World {
        &self.step().world
    }

    /// Whether the world of any step passes `test`, which is how a script says that the headset has a sensor.
    pub fn ever(&self, test: impl Fn(&World) -> bool) -> bool {
        self.script.steps.iter().any(|step| test(&step.world))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.instance.extensions.iter().any(|enabled| enabled == name)
    }

    /// Begins a tick, in the next step if this one is over.
    pub fn tick(&mut self) {
        let is_over = match &self.step().until {
            Until::Ticks(count) => self.step_ticks >= *count,
            Until::File(name) => {
                // The test needs the processor in order to get as far as making the file.
                std::thread::sleep(Duration::from_millis(20));
                self.folder.join(name).exists()
            }
            Until::SessionDestroyed => false,
        };
        if is_over {
            self.next_step();
        }
        self.step_ticks += 1;
    }

    pub fn next_step(&mut self) {
        self.is_finished = self.step_index + 1 == self.script.steps.len();
        if !self.is_finished {
            self.step_index += 1;
            self.step_ticks = 0;
            self.note(JournalEntry::Step(self.step_index));
            self.instance.is_lost |= self.world().connection == Connection::NoRuntime;
        }
    }

    pub fn new_handle(&mut self) -> u64 {
        self.last_handle += 1;
        self.last_handle
    }

    pub fn note(&mut self, entry: JournalEntry) {
        let line = serde_json::to_string(&entry).unwrap() + "\n";
        self.journal.write_all(line.as_bytes()).unwrap();
    }

    /// Unless `is_kept`, notes that the call has broken a rule in the way that `complaint` says, and fails with `code`.
    pub fn require(&mut self, is_kept: bool, code: Code, complaint: &str) -> Outcome {
        if !is_kept {
            self.note(JournalEntry::Violation(format!("{} {complaint}", self.function)));
            return Err(code);
        }
        Ok(())
    }

    pub fn require_extension(&mut self, name: &str) -> Outcome {
        self.require(self.has_extension(name), Code::ERROR_FUNCTION_UNSUPPORTED, &format!("needs {name}"))
    }

    pub fn require_time(&mut self, time: openxr_sys::Time) -> Outcome {
        self.require(time.as_nanos() > 0, Code::ERROR_TIME_INVALID, "has a time that is not positive")
    }

    /// Fails if the script lists `what` as failing.
    pub fn fail_if_scripted(&self, what: &str) -> Outcome {
        if self.world().failing.iter().any(|failing| failing == what) {
            Err(Code::ERROR_RUNTIME_FAILURE)
        } else {
            Ok(())
        }
    }

    /// The session. Panics if there is none, as the caller's handle then cannot be valid.
    pub fn session(&mut self) -> &mut Session {
        self.instance.session.as_mut().expect("there is no session")
    }
}
