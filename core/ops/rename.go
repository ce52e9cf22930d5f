package ops

import "errand/core/settings"

// SettingsRename gives a preset or a workspace another name.
var SettingsRename = define[NewName, settings.Settings]("settings.rename", "Rename a preset or a workspace. Its tasks follow.")

// NewName is for a key, agents.NAME or workspaces.NAME.
type NewName struct {
	Once
	From string `json:"from"`
	To   string `json:"to"`
}
