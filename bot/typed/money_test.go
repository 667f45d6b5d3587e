package typed

import (
	"strings"
	"testing"
)

func TestMoneyIsExact(t *testing.T) {
	for text, want := range map[string]string{
		"$5": "5.00", "5,00": "5.00", " 5\u00a0USD": "5.00", "US$ 5": "5.00", "5$": "5.00", "5.": "5.00", "＄５": "5.00",
		".5": "0.50", ",5": "0.50", "0": "0.00", "0,125": "0.125", "1.250": "1.25", "0.000000001": "0.000000001",
		"1,000.50": "1000.50", "1.000,50": "1000.50", "1 000": "1000.00", "1’000": "1000.00", "1,000,000": "1000000.00",
	} {
		if got, err := Money(text); err != nil || got.Decimal() != want {
			t.Errorf("Money(%q) = %s, %v; want %s", text, got.Decimal(), err, want)
		}
	}
}

func TestMoneyRefuses(t *testing.T) {
	for want, texts := range map[string][]string{
		"write 1000 or 1.000": {"1,000", "$1,000"},
		"negative":            {"-5", "$-5", "−$5"},
		"not an amount":       {"", "$", ".", "five", "5€", "1e3", "NaN", "1,2,3", "1.2.3"},
		"too much":            {"1000000.01", "99999999999999999999999"},
		"too fine":            {"0.0000000001"},
	} {
		for _, text := range texts {
			if got, err := Money(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Money(%q) = %v, %v; want an error with %q", text, got, err, want)
			}
		}
	}
}

func FuzzMoney(f *testing.F) {
	f.Add("$1,000.50")
	f.Add("0,075 usd")
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := Money(text)
		if err != nil {
			return
		}
		if again, err := Money(amount.Decimal()); again != amount || amount < 0 || amount > maxMoney {
			t.Fatalf("%s reads back as %s, %v", amount.Decimal(), again.Decimal(), err)
		}
	})
}
