package checkpoint

import (
	"os"
	"path/filepath"
	"testing"

	"errand/core/message"
)

func TestAProblemIsStoredAsAPhrase(t *testing.T) {
	dir := t.TempDir()
	var sum summary
	sum.spoil(message.New("undo.before-failed", message.Error("undo.folder-unreadable", "a", os.ErrClosed)))
	if err := save(filepath.Join(dir, summaryFile), sum); err != nil {
		t.Fatal(err)
	}
	if read, _ := readSummary(dir); read.ProblemPhrase.In(message.Chinese) != "运行前的检查点创建失败：无法读取文件夹 a：file already closed" {
		t.Errorf("%+v", read)
	}
}
