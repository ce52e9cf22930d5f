package opencode

import (
	"net/url"
	"path/filepath"
	"strings"

	"errand/core/agent"
)

// named gives the two spellings of a configuration file, in each of some folders. A later one wins.
func named(name string, folders ...string) (files []string) {
	for _, folder := range folders {
		if folder != "" {
			files = append(files, filepath.Join(folder, name+".json"), filepath.Join(folder, name+".jsonc"))
		}
	}
	return files
}

// inProject gives the places of such a file in one of a project's folders.
func inProject(name, folder string) []string {
	return named(name, folder, filepath.Join(folder, ".opencode"))
}

// homeConfigs are the configuration files in OpenCode's own folder.
func homeConfigs(r agent.Request) []string {
	return append([]string{filepath.Join(r.Home, "config.json")}, named("opencode", r.Home)...)
}

// section gives a part of the configuration, which it adds if need be.
func section(config agent.Object, name string) agent.Object {
	part, _ := config[name].(agent.Object)
	if part == nil {
		part = agent.Object{}
		config[name] = part
	}
	return part
}

func addPlugin(config agent.Object, path string) {
	plugin := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	plugins, _ := config["plugin"].([]any)
	config["plugin"] = append(plugins, plugin.String())
}
