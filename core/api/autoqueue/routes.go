// Package autoqueue serves the autoqueue plugin's API, /api/queue, by translating it into
// operations. The importer reads that plugin's ledger with the same translation.
package autoqueue

import (
	"net/http"
	"strings"
	"unicode/utf8"

	"errand/core/api/wire"
	"errand/core/ops"
	"errand/core/task"
)

const (
	maxRequestID   = 256 // characters
	existingLength = 200 // characters shown of the task that has the key
)

type object = map[string]any

type door struct{ ops.Backend }

// Register adds the routes. As in the plugin, only config looks at the method.
func Register(mux *http.ServeMux, backend ops.Backend) {
	d := door{backend}
	taskNames := map[string]string{"name": "key", "prompt": "content"}
	configNames := map[string]string{"inbox": "queueDir"}
	for _, o := range options {
		taskNames[o.field] = o.older
		if o.config != "" {
			configNames[o.field] = o.config
		}
	}
	route := func(path string, names map[string]string, handle wire.Handler) {
		mux.Handle("/api/queue/"+path, wire.Handler(func(r *http.Request) (wire.Reply, error) {
			reply, err := handle(r)
			switch {
			case task.HasCode(err, task.NotFound), task.HasCode(err, task.Conflict), task.HasCode(err, task.Exists):
				return wire.OK(object{"ok": false, "error": err.Error()}), nil
			case err != nil:
				return wire.Older(r, err, names), nil
			}
			return reply, nil
		}))
	}
	route("state", nil, d.getState)
	route("task", taskNames, d.create)
	route("action", taskNames, d.act)
	route("detail", nil, d.detail)
	route("options", nil, d.options)
	route("config", configNames, d.config)
	mux.Handle("/api/queue/events", &stream{backend: backend})
}

func readOnce(f wire.Fields) ops.Once {
	id := wire.Get[string](f, "requestId")
	if strings.TrimSpace(id) == "" || utf8.RuneCountInString(id) > maxRequestID {
		f.Refuse("requestId", "autoqueue.bad-request-id", maxRequestID)
	}
	return ops.Once{RequestID: id}
}

func (d door) create(r *http.Request) (wire.Reply, error) {
	f := wire.ReadFields(r)
	once, key, content := readOnce(f), f.Text("key"), wire.Get[string](f, "content")
	if strings.TrimSpace(content) == "" {
		f.Refuse("content", "autoqueue.needs-content")
	}
	refuseBlankLimits(f)
	if err := f.Err(); err != nil {
		return wire.Reply{}, err
	}
	current, err := ops.SettingsGet.Call(r.Context(), d, ops.None{})
	if err != nil {
		return wire.Reply{}, err
	}
	patch, err := Definition(content, f, &current, task.Spec{})
	if err != nil {
		return wire.Reply{}, err
	}
	if key != "" {
		patch["name"] = key
	}
	created, err := ops.TaskCreate.Call(r.Context(), d, ops.NewTask{Once: once, Task: patch})
	if !task.HasCode(err, task.Exists) {
		return wire.OK(object{"ok": true, "key": created.Name}), err
	}
	key, _ = patch["name"].(string)
	reply := object{"ok": false, "key": key, "error": err.Error()}
	if t, runs, err := d.find(r.Context(), key); err == nil {
		row, body := detailRow(t, runs), []rune(bodyOf(t.Spec))
		reply["existing"] = object{
			"status": row["status"], "cron": row["cron"], "schedule": row["schedule"],
			"body": string(body[:min(len(body), existingLength)]), "createdAt": t.CreatedAt,
		}
	}
	return wire.Reply{Status: http.StatusConflict, Body: reply}, nil
}
