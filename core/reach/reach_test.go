package reach

import (
	"errors"
	"testing"
	"time"
)

func TestAHungPlaceIsRefusedUntilItAnswers(t *testing.T) {
	answer := make(chan int)
	if _, err := Look("dead", func() (int, error) { return <-answer, nil }); !errors.Is(err, ErrHung) {
		t.Fatalf("a look that never returns gave %v", err)
	}
	quick := func() (int, error) { return 7, nil }
	if _, err := Look("dead", quick); !errors.Is(err, ErrHung) {
		t.Errorf("a second look was sent after the first: %v", err)
	}
	if got, err := Look("alive", quick); got != 7 || err != nil {
		t.Errorf("another place gave %v, %v", got, err)
	}
	close(answer)
	for end := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if _, err := Look("dead", quick); err == nil {
			break
		} else if time.Now().After(end) {
			t.Fatalf("it answers again, and is still refused: %v", err)
		}
	}
}
