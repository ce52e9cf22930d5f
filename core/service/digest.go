package service

import (
	"context"
	"time"

	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

const keyDigest = "digest"

func (s *Service) digest(ctx context.Context, q ops.DigestQuery) (ops.Digest, error) {
	now := task.At(s.engine.Now())
	digest := ops.Digest{Since: q.Since, Approvals: []string{}}
	if q.Since == 0 {
		digest.Since = now.Add(-24 * time.Hour)
		if err := s.store.Load(keyDigest, &digest.Since); err != nil {
			return digest, err
		}
	}
	digest.Slept = s.engine.Slept(digest.Since, now)
	var err error
	if digest.Results, err = s.engine.Results.Count(ctx); err != nil {
		return digest, err
	}
	approvals, _, err := s.store.ListRows(ops.TaskQuery{Filter: "approval"})
	if err != nil {
		return digest, err
	}
	for i := range approvals {
		digest.Approvals = append(digest.Approvals, approvals[i].Name)
	}
	endings, err := s.store.EndingsSince(digest.Since, now)
	if err != nil {
		return digest, err
	}
	ids := make([]int64, len(endings))
	for i, ending := range endings {
		ids[i] = ending.Run
	}
	runs, err := s.store.RunsByID(ids)
	if err != nil {
		return digest, err
	}
	lists := map[string][]ops.DigestItem{"needsYou": {}, "done": {}, "nothing": {}, "other": {}}
	for _, ending := range endings {
		if run := runs[ending.Run]; run != nil {
			run.ShownReason = run.Verdict()
			lists[ending.Kind] = append(lists[ending.Kind], ops.DigestItem{Run: *run, Count: ending.Count})
		}
		digest.CostUSD += ending.USD
		digest.Tokens += ending.Tokens
	}
	digest.NeedsYou, digest.Done, digest.Nothing, digest.Other = lists["needsYou"], lists["done"], lists["nothing"], lists["other"]
	if q.Peek {
		return digest, nil
	}
	return digest, s.store.Update(func(tx *store.Tx) error { tx.Save(keyDigest, now); return nil })
}
