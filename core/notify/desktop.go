package notify

import (
	"context"
	"encoding/json"

	"errand/core/task"
)

var _ = register(func(s Setup) Carrier { return desktop{s.Alert} })

// desktop shows notices, which have no address.
type desktop struct{ alert func(task.Notice) }

func (desktop) Takes(address string) bool { return address == "" }

func (d desktop) Send(_ context.Context, _ string, body []byte) Receipt {
	var notice task.Notice
	if d.alert == nil || json.Unmarshal(body, &notice) != nil {
		return Receipt{Status: Gone}
	}
	d.alert(notice)
	return Receipt{Status: Delivered}
}
