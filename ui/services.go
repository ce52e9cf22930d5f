package ui

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"errand/assets"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/project"
	"errand/core/reach"
	"errand/core/task"
	"errand/core/taskfile"
)

// serve answers the calls that concern the window and the desktop, not the scheduler.
func (b *binding) serve(ctx context.Context, name string, request []byte) (any, error) {
	var r struct {
		ID                     int64
		URL, Path, Start, Text string
	}
	if len(request) > 0 {
		if err := json.Unmarshal(request, &r); err != nil {
			return nil, task.Refuse(task.Invalid, "common.about", "window."+name, err)
		}
	}
	switch name {
	case "ready":
		return b.greet(), nil
	case "cancel":
		b.cancel(r.ID)
		return ops.None{}, nil
	case "openLink":
		return ops.None{}, openLink(r.URL)
	case "openFolder":
		return ops.None{}, openFolder(r.Path)
	case "pickFolder":
		start, _ := findFolder(r.Start)
		picked, err := b.frame.pickFolder(ctx, start)
		return map[string]string{"path": picked}, err
	case "folderInfo":
		return describeFolder(r.Path)
	case "readTasks":
		folder, err := fullPath(r.Path)
		if err != nil {
			return nil, err
		}
		return reach.Look(folder, func() (ops.Application, error) { return taskfile.ReadFolder(folder) })
	case "exportTasks":
		folder, err := fullPath(r.Path)
		if err != nil {
			return nil, err
		}
		return taskfile.ExportTo(ctx, b.backend, folder)
	case "copy":
		b.frame.copyText(r.Text)
		return ops.None{}, nil
	case "help":
		return listAssets("docs", "pages", helpPage)
	case "templates":
		return listAssets("templates", "templates", template)
	}
	return nil, task.Refuse(task.NotFound, "window.unknown-call", name)
}

func (b *binding) greet() any {
	reply := map[string]any{"language": host.Language(), "platform": runtime.GOOS, "hasTray": b.frame.hasTray()}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ready = true
	reply["place"] = b.place
	return reply
}

// openLink takes web addresses only: links come from agents, and other schemes start programs.
func openLink(address string) error {
	link, err := url.Parse(address)
	if err != nil || (link.Scheme != "http" && link.Scheme != "https") || link.Host == "" {
		return task.Refuse(task.Invalid, "window.web-links-only")
	}
	return host.Open(link.String())
}

// openFolder takes folders only, because opening a file may run it.
func openFolder(name string) error {
	folder, exists := findFolder(name)
	if !exists {
		return task.Refuse(task.NotFound, "window.no-folder", name)
	}
	for runtime.GOOS == "darwin" && filepath.Ext(folder) != "" {
		folder = filepath.Dir(folder) // a folder such as Some.app would be launched
	}
	return host.Open(folder)
}

// fullPath refuses a relative path: the app's own folder means nothing to whoever typed it.
func fullPath(name string) (string, error) {
	folder := filepath.Clean(host.ExpandUser(name))
	if !filepath.IsAbs(folder) {
		return "", task.Refuse(task.Invalid, "window.not-a-full-path", name)
	}
	return folder, nil
}

// findFolder gives the full path of a folder that exists.
func findFolder(name string) (string, bool) {
	folder, err := fullPath(name)
	if err != nil || reach.Folder(folder) != nil {
		return "", false
	}
	return folder, true
}

type folderInfo struct {
	Exists bool `json:"exists"`
	Git    bool `json:"git"`
	project.Offer
}

func describeFolder(name string) (folderInfo, error) {
	folder, exists := findFolder(name)
	if !exists {
		return folderInfo{}, nil
	}
	return reach.Look(folder, func() (folderInfo, error) {
		return folderInfo{true, inRepository(folder), project.Guess(os.DirFS(folder))}, nil
	})
}

func inRepository(folder string) bool {
	if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
		return true
	}
	parent := filepath.Dir(folder)
	return parent != folder && inRepository(parent)
}

// listAssets describes each Markdown file of a built-in folder, as a reply with one field.
func listAssets(folder, field string, describe func(name string, data []byte) (any, error)) (any, error) {
	files, err := fs.Glob(assets.Files, folder+"/*.md")
	if err != nil {
		return nil, err
	}
	list := make([]any, len(files))
	for i, file := range files {
		data, err := assets.Files.ReadFile(file)
		if err == nil {
			list[i], err = describe(strings.TrimSuffix(path.Base(file), ".md"), data)
		}
		if err != nil {
			return nil, message.Error("common.about", file, err)
		}
	}
	return map[string]any{field: list}, nil
}

func helpPage(name string, data []byte) (any, error) {
	heading, _, _ := strings.Cut(string(data), "\n")
	return map[string]string{"name": name, "title": strings.TrimPrefix(heading, "# "), "markdown": string(data)}, nil
}

func template(name string, data []byte) (any, error) {
	patch, err := taskfile.Parse(data)
	return map[string]any{"name": name, "task": patch}, err
}
