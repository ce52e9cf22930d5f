package task

import "testing"

func TestBudgetsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[Budget]float64{
		"1,000,000 tokens": 1e6, "1.000.000 tokens": 1e6, "2 million tokens": 2e6, "1.5M tokens": 1.5e6, "1 000 tokens": 1000, "$1,200.50": 1200.5, "5 dollars": 5, "2$": 2, "USD 3": 3,
		"500.000 tokens": 0, "$1,50": 0, "1,5m tokens": 0, "5": 0, "€5": 0,
	} {
		if usd, tokens, err := text.Parse(); usd+float64(tokens) != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v, %v, %v; want %v", text, usd, tokens, err, want)
		}
	}
}
