package opencode

import (
	"maps"
	"slices"

	"errand/core/agent"
)

// projectDenials gives, by tool, the patterns that a project's configuration denies. OpenCode
// reads none of that in a folder that is not trusted.
func projectDenials(r agent.Request) map[string][]string {
	denied := map[string][]string{}
	if r.Trust {
		return denied
	}
	for _, folder := range r.ProjectFolders() {
		for _, file := range inProject("opencode", folder) {
			var own struct {
				Permission agent.Object
				Tools      agent.Object
			}
			agent.DecodeCommented(r.ReadProject(file), &own)
			for tool, offered := range own.Tools {
				if tool == "write" || tool == "patch" {
					tool = "edit"
				}
				if offered == false {
					denied[tool] = append(denied[tool], "*")
				}
			}
			for tool, rule := range own.Permission {
				patterns, ok := rule.(agent.Object)
				if !ok {
					patterns = agent.Object{"*": rule}
				}
				for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
					if patterns[pattern] == "deny" {
						denied[tool] = append(denied[tool], pattern)
					}
				}
			}
		}
	}
	delete(denied, "*") // it goes with a list of what is allowed, which takes trust
	return denied
}
