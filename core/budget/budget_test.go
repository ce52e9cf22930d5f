package budget

import (
	"slices"
	"testing"
	"time"

	"errand/core/task"
)

func TestSharesAddUpToTheBudgetWithoutSlivers(t *testing.T) {
	const daily = task.Budget("1000 tokens")
	var claimed Amount
	var shares []int64
	for !claimed.Reaches(daily) {
		share := Share(daily, claimed)
		shares, claimed = append(shares, share.Tokens), claimed.Plus(share)
	}
	if want := []int64{500, 250, 125, 100, 25}; !slices.Equal(shares, want) {
		t.Errorf("got %v, want %v", shares, want)
	}
	if share := Share("", claimed); share != (Amount{}) || claimed.Reaches("") {
		t.Errorf("without a budget: %v", share)
	}
}

func TestOneRoundUsesTheBudgetUp(t *testing.T) {
	var day Day
	for i, want := range []bool{false, true, false} {
		if got := day.Spend(Amount{USD: 1.5}, "$2"); got != want {
			t.Errorf("round %d: %v", i+1, got)
		}
	}
}

func TestADayEndsAtLocalMidnight(t *testing.T) {
	zone := time.FixedZone("east", 8*3600)
	midnight := task.At(time.Date(2027, 3, 2, 0, 0, 0, 0, zone))
	day := DayOf(midnight.Add(-time.Hour), zone)
	if !day.Covers(midnight-1) || day.Covers(midnight) || day.Covers(midnight.Add(-25*time.Hour)) {
		t.Errorf("%+v", day)
	}
}
