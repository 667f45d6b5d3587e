package cache

import (
	"errors"
	"testing"
	"time"
)

func expect(t *testing.T, c *Cache[string], fetched, want string) {
	t.Helper()
	if got, err := c.Get("key", func() (string, error) { return fetched, nil }); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAnAnswerLastsItsLifeAndAnErrorDoesNot(t *testing.T) {
	now := time.Now()
	c := New[string](time.Minute, func() time.Time { return now })
	if _, err := c.Get("key", func() (string, error) { return "", errors.New("down") }); err == nil {
		t.Error("the error was lost")
	}
	expect(t, c, "first", "first")
	expect(t, c, "second", "first")
	now = now.Add(time.Minute)
	expect(t, c, "third", "third")
}

func TestAnAnswerThatWasOnItsWayIsForgottenToo(t *testing.T) {
	c := New[string](time.Minute, time.Now)
	_, err := c.Get("key", func() (string, error) {
		c.Forget("key")
		return "public", nil
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, c, "private", "private")
}
