//! Shows a fatal error in a dialog on Windows, where a double click gives the program a console that closes with it.
//!
//! It is not about OpenXR. It is here beside the other calls to Windows, since only this folder and `gpu` may use `unsafe`.

use std::io::IsTerminal;
use std::ptr::null_mut;

use windows_sys::Win32::System::Console::GetConsoleProcessList;
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_SETFOREGROUND, MessageBoxW};
use windows_sys::core::w;

/// Shows `message` and waits for the user, unless a shell shares the console or something captures the output.
pub fn show_if_console_will_close(message: &str) {
    let mut processes = [0; 2];
    // SAFETY: the call is told the length of the array.
    let process_count = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) };
    if process_count == 1 && std::io::stderr().is_terminal() {
        let text: Vec<u16> = message.encode_utf16().chain([0]).collect();
        // SAFETY: both strings end in a nul, and outlive the call.
        unsafe { MessageBoxW(null_mut(), text.as_ptr(), w!("inhabit has stopped"), MB_ICONERROR | MB_SETFOREGROUND) };
    }
}
