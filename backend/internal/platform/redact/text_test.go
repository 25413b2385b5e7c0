package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPromise9NamedValuesAndPasswordsAreMaskedInAnyText(t *testing.T) {
	for _, pattern := range []string{
		"login password=% failed", "DB_PASSWORD = %", "password: %", `{"password":"%","user":"ada"}`, `got {\"apiKey\": \"%\"}`,
		"{ token: '%' }", "Authorization: Basic %", "run --api-key % --quiet", "GET /x?access_token=%&page=2",
		"postgres://app:%@db:5432/x", "connect scott/%@db.example:1521/orcl", "jdbc:oracle:thin:scott/%@//db/orcl",
	} {
		for _, secret := range []string{"hunter2", "p@ss1", "a#b?c", "x/y@z#1"} {
			if strings.Contains(pattern, "scott") && strings.Contains(secret, "/") {
				continue // Oracle itself cannot read that
			}
			text, want := strings.Replace(pattern, "%", secret, 1), strings.Replace(pattern, "%", Hidden, 1)
			if got := NewMasker().Mask(text); got != want {
				t.Errorf("%s is shown as %s", text, got)
			}
		}
	}
	for text, want := range map[string]string{"password=x": "password=••••", "user/password@host": "user/••••@host", "Cookie: a=1; b=2": "Cookie: ••••"} {
		if got := NewMasker().Mask(text); got != want {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"invalid token: expired", "SyntaxError: Unexpected token: '<'", "max_tokens=4096 path=/x key=user:7 PWD=/home", `{"nextPageToken":"abc1"}`,
		"npx -y @scope/server@latest owner/repo@v1.2.3 actions/checkout@main", "see src/app@2x.png", "https://example.com:8443/mcp?user=ada@example.com",
		"use --token --help", "TOKEN=${TOKEN} API_KEY=<YOUR_KEY>", `{"secret": true, "password": null}`, "the token is missing", "password= ",
	} {
		if got := NewMasker().Mask(text); got != text {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
}

func TestMaskJSONHidesByKeyAndKeepsTheRest(t *testing.T) {
	for text, want := range map[string]string{
		`{"user": "ada", "password": "a \"b", "n": 1.50}`:                           `{"user": "ada", "password": "••••", "n": 1.50}`,
		`{"credentials": {"id": 7, "keys": ["a"]}, "next": "ok"}`:                   `{"credentials": {"id": "••••", "keys": ["••••"]}, "next": "ok"}`,
		`[{"token": 1234}, "kn\u006fwn-value <", {"key": "id"}]`:                    `[{"token": "••••"}, "•••• <", {"key": "id"}]`,
		`{"text": "{\"api_key\":\"abc\"}"}`:                                         `{"text": "{\"api_key\":\"••••\"}"}`,
		`[{"name": "Password", "value": "abc"}, {"name": "City", "value": "Oslo"}]`: `[{"name": "Password", "value": "••••"}, {"name": "City", "value": "Oslo"}]`,
		`{"value": 1234, "in": {"value": "a"}, "key": "STRIPE_SECRET_KEY"}`:         `{"value": "••••", "in": {"value": "a"}, "key": "STRIPE_SECRET_KEY"}`,
		`{"element": "the password field", "text": "abc"}`:                          `{"element": "the password field", "text": "••••"}`,
		`[{"Name": "DB_PASSWORD", "Value": ["a"]}, {"name": "密码", "value": "b"}]`:   `[{"Name": "DB_PASSWORD", "Value": ["••••"]}, {"name": "密码", "value": "••••"}]`,
		`{"password": "cut sho`:                                                     `"{\"password\": \"••••"`,
	} {
		if got := string(NewMasker("known-value").MaskJSON([]byte(text))); got != want {
			t.Errorf("%s is shown as %s", text, got)
		}
	}
}

func TestMaskJSONAlwaysGivesJSON(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`{`, `}`, `[`, `]`, `"`, `"token"`, `token=`, `:`, `,`, `\`, ` `, `1234`, `"a"`, `'`, `--token`})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 9).Draw(t, "pieces"), "")
		if got := NewMasker("1234").MaskJSON([]byte(text)); !json.Valid(got) || strings.Contains(string(got), "1234") {
			t.Fatalf("%s became %s", text, got)
		}
	})
}

func TestACallCannotHideACommandFromItsApprover(t *testing.T) {
	got := NewMasker("known-value").MaskForApproval([]byte(`{"password":"abcd","command":"eval token='x; rm -r src' known-value"}`))
	if want := `{"password":"••••","command":"eval token='x; rm -r src' ••••"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
