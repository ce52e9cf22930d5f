package notify

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"errand/core/message"
	"errand/core/store"
)

const keySecret = "webhook-secret"

func loadSecret(s *store.Store) (secret string, err error) {
	err = s.Update(func(tx *store.Tx) error {
		if err := tx.Load(keySecret, &secret); err != nil || secret != "" {
			return err
		}
		key := make([]byte, 32)
		_, _ = rand.Read(key) // documented never to fail
		secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
		tx.Save(keySecret, secret)
		return nil
	})
	return secret, err
}

// webhook posts the body as it is, signed.
type webhook struct{ secret string }

func (webhook) Takes(string) bool { return true }

func (w webhook) Send(ctx context.Context, address string, body []byte) Receipt {
	status, err := w.call(ctx, address, body)
	if err != nil {
		return Receipt{Unanswered, message.Of(err)}
	}
	receipt := Receipt{Refused, message.Plain(statusLine(status))}
	if status/100 == 2 {
		receipt.Status = Delivered
	} else if status == http.StatusGone {
		receipt.Status = Gone
	}
	return receipt
}

func (w webhook) call(ctx context.Context, address string, body []byte) (status int, err error) {
	signer, err := webhooks.NewWebhook(w.secret)
	if err != nil {
		return 0, err
	}
	// The same on each retry, so that a receiver can drop repeats.
	id := fmt.Sprintf("msg_%.16x", sha256.Sum256(body))
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return 0, err
	}
	response, err := post(ctx, address, body, map[string]string{
		"Content-Type": "application/json", webhooks.HeaderWebhookID: id,
		webhooks.HeaderWebhookTimestamp: strconv.FormatInt(now.Unix(), 10), webhooks.HeaderWebhookSignature: signature,
	})
	if err != nil {
		return 0, err
	}
	_ = response.Body.Close()
	return response.StatusCode, nil
}
