package warn

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// packageFile is a package.json, or one of its relatives: composer.json, deno.json.
type packageFile map[string]any

// readManifest reads what is not JSON as empty, so that breaking the file changes every script.
func readManifest(text string) (m packageFile) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &m)
	return m
}

func (m packageFile) scripts() map[string]string {
	all := map[string]string{}
	for _, key := range []string{"scripts", "tasks"} {
		listed, _ := m[key].(map[string]any)
		for name, line := range listed {
			all[name] = fmt.Sprint(line)
			if _, isList := line.([]any); isList {
				all[name] = strings.Trim(all[name], "[]")
			}
		}
	}
	return all
}

func (m packageFile) changedScripts(now packageFile) (names []string) {
	before, after := m.scripts(), now.scripts()
	for _, side := range []map[string]string{before, after} {
		for name := range side {
			if before[name] != after[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (m packageFile) differs(now packageFile, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !reflect.DeepEqual(m[key], now[key]) })
}
