package message

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// ReadPatterns gives all of a language's patterns by code, from a folder laid out as this one. It is for the build.
func (l Language) ReadPatterns(folder fs.FS) (map[Code]string, error) {
	all := map[Code]string{}
	names, err := fs.Glob(folder, string(l)+"/*.json")
	for _, name := range names {
		var table map[string]string
		data, err := fs.ReadFile(folder, name)
		if err == nil {
			err = json.Unmarshal(data, &table)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for key, pattern := range table {
			all[strings.TrimSuffix(path.Base(name), "json")+key] = pattern
		}
	}
	return all, err
}
