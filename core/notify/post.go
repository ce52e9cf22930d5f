package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"errand/core/host"
)

const callLimit = 10 * time.Second

// post follows no redirect, and keeps the URL, which may hold a secret, out of its error.
func post(ctx context.Context, address string, body []byte, header map[string]string) (response *http.Response, err error) {
	defer func() {
		if cause, ok := errors.AsType[*url.Error](err); ok {
			err = cause.Err
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Close = true
	request.Header.Set("User-Agent", "Errand/"+host.Version)
	for name, value := range header {
		request.Header.Set(name, value)
	}
	client := http.Client{Timeout: callLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(request)
}

func statusLine(status int) string { return fmt.Sprint(status, " ", http.StatusText(status)) }
