//! The contents of the headset's menu: a row of tabs, and the page that is selected.

use egui::{ScrollArea, Ui};

use super::browser::AvatarBrowser;
use super::{RunCommand, RunStatus, expressions, knob_groups, knob_widgets, main_buttons, messages};

#[derive(Clone, Copy, Default, PartialEq)]
enum MenuPage {
    #[default]
    Main,
    Avatars,
    Wrists,
    Viewpoint,
    Comfort,
    Face,
}

/// Each page with the label of its tab, from left to right.
const TABS: [(MenuPage, &str); 6] = [
    (MenuPage::Main, "Main"),
    (MenuPage::Avatars, "Avatars"),
    (MenuPage::Wrists, "Wrists"),
    (MenuPage::Viewpoint, "View"),
    (MenuPage::Comfort, "Comfort"),
    (MenuPage::Face, "Face"),
];

/// What the menu's contents remember from frame to frame.
#[derive(Default)]
pub struct MenuPages {
    selected: MenuPage,
    browser: AvatarBrowser,
}

impl MenuPages {
    pub fn show(&mut self, ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
        ui.columns(TABS.len(), |columns| {
            for (column, (page, label)) in columns.iter_mut().zip(TABS) {
                column.spacing_mut().interact_size.x = 0.0;
                column.spacing_mut().button_padding.x = 4.0;
                column.vertical_centered_justified(|ui| ui.selectable_value(&mut self.selected, page, label));
            }
        });
        ui.separator();
        match self.selected {
            MenuPage::Main => {
                main_buttons::show(ui, status, commands);
                knob_widgets::show(ui, knob_groups::SEATED_AND_VOICE, status, commands);
                knob_widgets::show(ui, knob_groups::SOUND, status, commands);
                messages::show_recording_time(ui, status);
            }
            MenuPage::Avatars => self.browser.show(ui, status, commands),
            MenuPage::Wrists => knob_widgets::show_with_reset(ui, knob_groups::WRISTS, status, commands),
            MenuPage::Viewpoint => knob_widgets::show_with_reset(ui, knob_groups::VIEWPOINT, status, commands),
            MenuPage::Comfort => knob_widgets::show_with_reset(ui, knob_groups::COMFORT, status, commands),
            MenuPage::Face => {
                ScrollArea::vertical().show(ui, |ui| expressions::show(ui, status, commands));
            }
        }
    }
}
