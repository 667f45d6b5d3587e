package picture

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deskforce/office/work"
)

var keep = flag.String("pictures", "", "a folder in which to save the pictures, to look at them")

func smallOffice() Plan {
	return Plan{Desks: []Desk{
		{"CEO", &Person{1, "Maya", "CEO", Waiting, "Approve the plan for the bakery site", 0}},
		{"Tech Lead", &Person{2, "Leo", "Tech Lead", Working, "Organise the build", 2}},
		{"Designer", &Person{3, "Iris", "Designer", Meeting, "index.html", 0}},
		{"QA", &Person{4, "Quinn", "QA", Idle, "", 0}},
		{Role: "HR"},
		{"Copywriter", &Person{5, "Cora", "Copywriter", Meeting, "index.html", 0}},
		{"Junior Dev", &Person{6, "Sam", "Junior Dev", Working, "Mark up the landing page, the menu and the order form", 0}},
		{"Junior Dev", &Person{7, "Kit", "Junior Dev", Idle, "", 0}},
		{}, {},
	}}
}

func bigOffice(people int) Plan {
	roles := []string{"Junior Dev", "QA", "Junior Dev", "Designer", "", "Junior Dev", "Copywriter", "研究員", "Junior Dev", "DevOps"}
	names := []string{"Zoë", "Nguyễn Thị Minh Khai Junior", "Дмитрий", "美咲", "Sam 🦊", "Ana", "Bo"}
	tasks := []string{"Test the order form", "翻译首页", "Translate 首页 to Welsh"}
	var plan Plan
	for i := range people {
		state := []State{Working, Idle, Working, Waiting}[i%4]
		if i%23 == 22 {
			state = Meeting
		}
		role := roles[i%len(roles)]
		plan.Desks = append(plan.Desks, Desk{role, &Person{int64(i + 1), names[i%len(names)], role, state, tasks[i%3], 0}})
	}
	return plan
}

func look(t *testing.T, name string, data []byte, err error) image.Image {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if *keep != "" {
		if err := os.WriteFile(filepath.Join(*keep, name+".png"), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// pixels counts those of one colour in an area.
func pixels(picture image.Image, area image.Rectangle, want rgb) int {
	n, target := 0, want.source().C
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if picture.(*image.RGBA).RGBAAt(x, y) == target {
				n++
			}
		}
	}
	return n
}

func (r *room) area() image.Rectangle { return image.Rect(r.x, r.y, r.x+r.w, r.y+r.h) }

func TestFloorShowsEachStateInItsRoom(t *testing.T) {
	data, err := Floor(smallOffice())
	picture := look(t, "floor-7", data, err)
	rooms := roomsOf(smallOffice().Desks)
	arrange(rooms)
	want := map[string]State{"CEO": Waiting, "Tech Lead": Working, "Junior Dev": Working, "Designer": Meeting, "Copywriter": Meeting}
	for _, r := range rooms {
		for _, state := range []State{Working, Waiting, Meeting} {
			expected := want[r.role] == state || r.meeting && state == Meeting
			if shown := pixels(picture, r.area(), state.colour()) > 100; shown != expected {
				t.Errorf("room %q shows someone %s: %v", r.role, state.words(), shown)
			}
		}
	}
}

func TestRoomsHoldTheirDesksAndNeverOverlap(t *testing.T) {
	for people := range maxDesks + 1 {
		rooms := roomsOf(bigOffice(people).Desks)
		width, height := arrange(rooms)
		building := image.Rect(margin, header, margin+width, header+height)
		for i, r := range rooms {
			if !r.area().In(building) || r.w < r.columns*cellWidth || r.columns*(r.h/cellHeight) < len(r.desks) {
				t.Fatalf("%d people: room %q with %d desks is %v in %v", people, r.role, len(r.desks), r.area(), building)
			}
			for _, other := range rooms[:i] {
				if r.area().Overlaps(other.area()) {
					t.Fatalf("%d people: %q overlaps %q", people, r.role, other.role)
				}
			}
		}
	}
}

func TestFloorKeepsAUsableShape(t *testing.T) {
	for _, people := range []int{0, 3, 24} {
		data, err := Floor(bigOffice(people))
		size := look(t, fmt.Sprint("floor-", people), data, err).Bounds().Size()
		if size.X > 3000 || size.Y > size.X*3/2 {
			t.Errorf("%d people take %v", people, size)
		}
	}
}

func TestLegible(t *testing.T) {
	faces, err := loadTypefaces()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Zoe\u0308\n Дмитрий": "Zoë Дмитрий", "Nguyễn": "Nguyễn", "Sam 🦊": "Sam", "Translate 首页 now": "Translate 首页 now",
		"美咲": "美咲", "مريم 2": "مريم 2", "🦊": "fallback", "": "fallback",
	} {
		if got := faces.legible(text, "fallback"); got != want {
			t.Errorf("legible(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNamesAreDrawnInAnyScript(t *testing.T) {
	faces, err := loadTypefaces()
	if err != nil {
		t.Fatal(err)
	}
	var plan Plan
	for i, name := range []string{"美咲", "민준", "مريم", "נועה", "प्रिया", "สมชาย", "Nguyễn", "ሰላም", "ნინო", "Ελένη", "கவிதா", "Maya"} {
		plan.Desks = append(plan.Desks, Desk{"研究員", &Person{int64(i + 1), name, "研究員", Working, "Translate for " + name + ", and then check it", 0}})
		glyphs := 0
		for _, run := range faces.name.shape(faces.legible(name, "")) {
			for _, glyph := range run.Glyphs {
				glyphs++
				if glyph.GlyphID == 0 {
					t.Errorf("%s has a character that no font draws", name)
				}
			}
		}
		if glyphs < 2 {
			t.Errorf("%s is drawn with %d glyphs", name, glyphs)
		}
	}
	data, err := Floor(plan)
	look(t, "floor-scripts", data, err)
}

func TestArabicIsJoinedAndRunsFromTheRight(t *testing.T) {
	faces, err := loadTypefaces()
	if err != nil {
		t.Fatal(err)
	}
	glyphs := faces.name.shape("مريم")[0].Glyphs
	leftmost, rightmost := glyphs[0], glyphs[len(glyphs)-1]
	if rightmost.TextIndex() != 0 {
		t.Errorf("the rightmost glyph is that of letter %d", rightmost.TextIndex())
	}
	if leftmost.GlyphID == rightmost.GlyphID {
		t.Error("م has one form at both ends of the word")
	}
}

func january(days int, limit work.Money) Month {
	m := Month{Start: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), Cap: limit}
	for day := range days {
		m.Days = append(m.Days, work.Money(day*day*37%11*(day%7/2))*23*work.Cent)
	}
	return m
}

func TestCostsDrawsSpendAndCap(t *testing.T) {
	for name, m := range map[string]Month{
		"usual": january(23, 100*work.Dollar), "over": january(31, 25*work.Dollar), "empty": january(0, 0),
	} {
		data, err := Costs(m)
		picture := look(t, "costs-"+name, data, err)
		spend, limit := pixels(picture, picture.Bounds(), blue) > 0, pixels(picture, picture.Bounds(), red) > 0
		if spend != (len(m.Days) > 0) || limit != (m.Cap > 0) {
			t.Errorf("%s: spend drawn %v, cap drawn %v", name, spend, limit)
		}
	}
	if _, err := Costs(january(32, 0)); err == nil {
		t.Error("a month of 32 days was drawn")
	}
}

func TestBarsAreInProportion(t *testing.T) {
	m := january(0, 0)
	m.Days = []work.Money{work.Dollar, 0, 4 * work.Dollar}
	data, err := Costs(m)
	picture := look(t, "costs-bars", data, err)
	bar := func(day int) int {
		x := plot{days: 31}.x(day)
		return pixels(picture, image.Rect(x, header+262+54, x+1, chartHeight), blue)
	}
	if bar(0) == 0 || bar(1) != 0 || bar(2) != 4*bar(0) {
		t.Errorf("bars of %d, %d and %d pixels for $1, $0 and $4", bar(0), bar(1), bar(2))
	}
}

func BenchmarkFloor(b *testing.B) {
	for name, plan := range map[string]Plan{"7": smallOffice(), "100": bigOffice(100)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Floor(plan); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCosts(b *testing.B) {
	for b.Loop() {
		if _, err := Costs(january(31, 100*work.Dollar)); err != nil {
			b.Fatal(err)
		}
	}
}
