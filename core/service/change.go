package service

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"

	"errand/core/engine"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

type repeatable interface{ Key() string }

// handleChange serves an operation that is one transaction.
func handleChange[Request repeatable, Reply any](s *Service, op ops.Op[Request, Reply], perform func(*engine.Change, Request) (Reply, error)) {
	Handle(s, op, func(_ context.Context, request Request) (Reply, error) { return change(s, op, request, perform) })
}

// change stores a request's id and reply with its effect, so that a repeat has none.
func change[Request repeatable, Reply any](s *Service, op ops.Op[Request, Reply], request Request, perform func(*engine.Change, Request) (Reply, error)) (reply Reply, err error) {
	id := request.Key()
	var fingerprint []byte
	if id != "" {
		hash := sha256.New()
		if err := json.NewEncoder(hash).Encode([]any{op.Name, request}); err != nil {
			return reply, err
		}
		fingerprint = hash.Sum(nil)
	}
	err = s.engine.Do(func(c *engine.Change) error {
		if id != "" {
			switch known, stored, err := c.Tx.Request(id); {
			case err != nil:
				return err
			case bytes.Equal(known, fingerprint):
				return json.Unmarshal(stored, &reply)
			case known != nil:
				return task.Refusal(task.Invalid, message.New("request.id-used")).Of("requestId")
			}
		}
		if reply, err = perform(c, request); err == nil && id != "" {
			c.Tx.SaveRequest(id, fingerprint, c.Now, reply)
		}
		return err
	})
	return reply, err
}
