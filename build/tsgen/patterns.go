package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// neverOnBoard is the area whose phrases no operation returns. The tray's are among the doctor's findings.
const neverOnBoard = "cli"

// patternTables writes each language's patterns by code.
func patternTables(messages fs.FS) (string, error) {
	tables := map[string]map[string]string{"en": {}, "zh-CN": {}}
	for language, table := range tables {
		files, err := fs.Glob(messages, language+"/*.json")
		if err != nil {
			return "", err
		}
		for _, file := range files {
			area := strings.TrimSuffix(path.Base(file), ".json")
			if area == neverOnBoard {
				continue
			}
			var patterns map[string]string
			data, err := fs.ReadFile(messages, file)
			if err == nil {
				err = json.Unmarshal(data, &patterns)
			}
			if err != nil {
				return "", fmt.Errorf("%s: %w", file, err)
			}
			for name, pattern := range patterns {
				table[area+"."+name] = pattern
			}
		}
	}
	return "export const patterns = " + literal(tables) + ";\n\nexport type PhraseCode = keyof typeof patterns.en;\n", nil
}
