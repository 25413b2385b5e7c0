package history

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"mcpool/backend/message"
)

// It fills the fields by reflection, so that one added to api.Activity fails here until it is written.
func TestALineIsWhatEncodingJSONWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	texts := []string{"plain <&>", `"quoted" \`, "line\nbreak\x00\x7f", "中文\u2028", "broken \xff"}
	for range 500 {
		var r record
		for _, field := range reflect.VisibleFields(reflect.TypeOf(r)) {
			text, value := texts[random.IntN(len(texts))], reflect.ValueOf(&r).Elem().FieldByIndex(field.Index)
			switch {
			case field.Anonymous || random.IntN(3) == 0:
			case field.Name == "Reason":
				r.Reason = message.Text(text)
			case field.Name == "Arguments":
				r.Arguments = shorten([]byte("{ \"a\" : [1, "+string(quoted(text))+"]\n}"), afterMasking)
			case value.Kind() == reflect.String:
				value.SetString(text)
			case value.Kind() == reflect.Bool:
				value.SetBool(true)
			case value.CanFloat():
				value.SetFloat(float64(random.IntN(1e9)) / 1000)
			default:
				value.Set(reflect.ValueOf(random.Int32()).Convert(field.Type))
			}
		}
		want, err := encode(r)
		if got := r.appendTo(nil); err != nil || string(got) != string(want) {
			t.Fatalf("got  %swant %s%v", got, want, err)
		}
	}
}
