package memo

import "testing"

func TestCacheKeepsWhatIsUsedAndStaysSmall(t *testing.T) {
	c := Cache[int, int]{Limit: 10, Size: func(int) int { return 1 }}
	for i := range 1000 {
		c.Put(i, i)
		if _, ok := c.Get(0); !ok || len(c.young)+len(c.old) > 20 {
			t.Fatalf("after %d entries: kept the one in use: %v; holds %d", i, ok, len(c.young)+len(c.old))
		}
	}
}
