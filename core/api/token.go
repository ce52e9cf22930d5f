package api

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"errand/core/message"
)

// Token is what callers must send as a bearer token.
func (s *Server) Token() string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.token
}

// Rotate replaces the token. The old one is refused from then on.
func (s *Server) Rotate() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := rand.Text()
	if err := writePrivate(s.home.TokenFile(), token); err != nil {
		return err
	}
	s.token = token
	return nil
}

func (s *Server) loadToken() (err error) {
	s.token, err = readLine(s.home.TokenFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return message.Error("api.unreadable-token", err)
	}
	if s.token == "" {
		return s.Rotate()
	}
	return nil
}

func readLine(path string) (string, error) {
	data, err := os.ReadFile(path)
	return strings.TrimSpace(string(data)), err
}

// writePrivate replaces a one-line, owner-only file, so that no reader sees half of it.
func writePrivate(path, line string) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err == nil {
		_, err = file.WriteString(line + "\n")
		if err = errors.Join(err, file.Close()); err == nil {
			err = os.Rename(file.Name(), path)
		}
		if err != nil {
			_ = os.Remove(file.Name())
		}
	}
	if err != nil {
		return message.Error("api.cannot-write", path, err)
	}
	return nil
}
