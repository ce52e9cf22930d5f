package checkpoint

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"sync"

	"errand/core/message"
	"errand/core/workcopy/disk"
)

// vault is a file of contents, end to end. It only grows, so a hard link to it stays true.
type vault struct {
	file *os.File
	mu   sync.Mutex
	out  *bufio.Writer
	size int64
}

func openVault(path string) (*vault, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &vault{file: file, out: bufio.NewWriterSize(file, 256<<10), size: size}, nil
}

// put makes data the content of an entry. A failure to write shows in get and sync.
func (v *vault) put(e entry, data []byte) entry {
	e.Sum, e.Size = digest(data), int64(len(data))
	return v.add(e, data)
}

// add is put for an entry that has its sum and size.
func (v *vault) add(e entry, data []byte) entry {
	v.mu.Lock()
	defer v.mu.Unlock()
	e.At = v.size
	v.size += e.Size
	_, _ = v.out.Write(data) // the writer remembers its error
	return e
}

func (v *vault) get(e entry) ([]byte, error) {
	if err := v.out.Flush(); err != nil {
		return nil, err
	}
	data := make([]byte, e.Size)
	if _, err := v.file.ReadAt(data, e.At); err != nil || digest(data) != e.Sum {
		return nil, message.Error("undo.damaged", v.file.Name())
	}
	return data, nil
}

// take copies an entry's content, if it has one, from another vault.
func (v *vault) take(e entry, from *vault) (entry, error) {
	if !e.held() {
		return e, nil
	}
	data, err := from.get(e)
	if err != nil {
		return e, err
	}
	return v.add(e, data), nil
}

func (v *vault) sync() error { return errors.Join(v.out.Flush(), v.file.Sync()) }

// cut drops what was added since the vault had a size. It is not for a mirror.
func (v *vault) cut(size int64) {
	v.out.Reset(v.file)
	_ = os.Truncate(v.file.Name(), size) // or it stays, and does no harm
}

// close drops what was not synced.
func (v *vault) close() { _ = v.file.Close() }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}

// save replaces a record, whole or not at all. Records are gobs, since JSON cannot hold every file name.
func save(path string, record any) error {
	gob.Register(message.Phrase{}) // one may be the argument of another
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(record); err != nil {
		return err
	}
	return disk.Replace(path, data.Bytes())
}

func load(path string, record any) error {
	gob.Register(message.Phrase{})
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewDecoder(file).Decode(record), file.Close())
}
