package message

// Worded is an error that can be told in any language.
type Worded interface {
	error
	Words() Message
}

type failure struct{ Message }

// Error returns the catalog's message id as an error. It wraps the arguments that are errors, as %w would.
func Error(id string, args ...any) error { return &failure{New(id, args...)} }

func (f *failure) Error() string { return f.Words().String() }

func (f *failure) Words() Message { return WithFix(f.Message, f.Fix()) }

// Unwrap returns the arguments that are errors.
func (f *failure) Unwrap() (causes []error) {
	for _, arg := range f.args {
		if err, ok := arg.(error); ok {
			causes = append(causes, err)
		}
	}
	return causes
}

// Of returns what err says. An error that fmt.Errorf has wrapped stays English, so wrap with Error.
func Of(err error) Message {
	if worded, ok := err.(Worded); ok { //nolint:errorlint // an inner error would lose the wrapper's words
		return worded.Words()
	}
	return Text(err.Error())
}

// WithFix joins a problem and its fix, if there is one, into one message.
func WithFix(problem, fix Message) Message {
	if fix.IsZero() {
		return problem
	}
	return New("common.with-fix", "problem", problem, "fix", fix)
}
