package host

import (
	"context"
	"strings"
	"time"
)

// systemLanguage is the first of a list that prints as ("zh-Hans-CN", "en-GB").
func systemLanguage() string {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	out, _ := Command(ctx, "/usr/bin/defaults", "read", "-g", "AppleLanguages").Output()
	return strings.TrimLeft(string(out), "( \n\"")
}
