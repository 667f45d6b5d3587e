package web

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// Nothing is dialled here: Public only looks at the number.
func TestPublic(t *testing.T) {
	for want, list := range map[bool]string{
		true: "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808",
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1
			192.0.2.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fec0::1 ff02::1 2001:db8::1 2001::1
			::ffff:127.0.0.1 ::ffff:100.64.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2606:4700::1111%eth0`,
	} {
		for ip := range strings.FieldsSeq(list) {
			if Public(netip.MustParseAddr(ip)) != want {
				t.Errorf("Public(%s) is not %v", ip, want)
			}
		}
	}
	if Public(netip.Addr{}) {
		t.Error("the zero address is public")
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"See https://a.example/x, then (HTTP://b.example/y?q=1&r=2).":           "https://a.example/x HTTP://b.example/y?q=1&r=2",
		"[https://a.example](https://a.example/Go_(game)) *www.b.example*":      "https://a.example https://a.example/Go_(game) https://www.b.example",
		"<https://a.example|it> “https://a.example” `http://[::1]:81/`":         "https://a.example http://[::1]:81/",
		"请看https://a.example/更新。谢谢":                                             "https://a.example/更新",
		"example.com/news and example.org. Or example.com.au":                   "https://example.com/news https://example.org https://example.com.au",
		"copy.md bo@example.com ftp://a.example https:// https://u:p@a.example": "",
	} {
		if got := Addresses(text); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("Addresses(%q) = %q, want %s", text, got, want)
		}
	}
}

func TestAllowedAddsNothingToAnAddress(t *testing.T) {
	given := []string{"::", "https://a.example/news?page=2", "http://b.example", "https://c.example/café/"}
	for want, list := range map[bool]string{
		true: `https://a.example/news?page=2 HTTPS://A.Example:443/news/?page=2#top http://b.example:80/ https://b.example
			https://c.example/caf%C3%A9`,
		false: `https://a.example/news https://a.example/news?page=2&secret=1 https://a.example/news/secret?page=2
			https://a.example/NEWS?page=2 https://a.example/%6eews?page=2 https://a.example/secret/../news?page=2
			http://a.example/news?page=2 http://secret@b.example http://secret.b.example http://b.example.evil.example
			http://b.example:8080 http://b.example?secret http://b.example/// ftp://b.example b.example ::`,
	} {
		for address := range strings.FieldsSeq(list) {
			if Allowed(address, given) != want {
				t.Errorf("Allowed(%s) is not %v", address, want)
			}
		}
	}
}
