package fakehub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/google/go-github/v93/github"
)

const (
	usualPageSize = 30
	maxPageSize   = 100
)

// reply is an answer of the API.
type reply struct {
	status   int
	body     any    // it is sent as JSON
	location string // of a redirect
	nextPage string // the address of a listing's next page, if it has one
}

var notFound = status(http.StatusNotFound)

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

func status(code int) reply {
	return reply{status: code, body: map[string]string{"message": http.StatusText(code)}}
}

func redirect(code int, address string) reply {
	moved := status(code)
	moved.location = address
	return moved
}

func (r reply) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if r.location != "" {
		w.Header().Set("Location", r.location)
	}
	if r.nextPage != "" {
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, r.nextPage))
	}
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body) // the client may have gone
}

// paged answers with the page of all that the request asks for. body turns that page into the reply's body.
func paged[T any](r *http.Request, all []T, body func(page []T) any) reply {
	query := r.URL.Query()
	page := max(int(number(query.Get("page"))), 1)
	size := min(cmp.Or(int(number(query.Get("per_page"))), usualPageSize), maxPageSize)
	start := min((page-1)*size, len(all))
	end := min(page*size, len(all))
	answer := ok(body(all[start:end]))
	if end < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		answer.nextPage = fmt.Sprintf("http://%s%s?%s", r.Host, r.URL.Path, query.Encode())
	}
	return answer
}

// number reads a part of an address. What is not a number gives 0.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// fits reports whether a request lacks a filter, or gives it this value.
func fits(r *http.Request, filter, value string) bool {
	asked := r.FormValue(filter)
	return asked == "" || asked == value
}

// stamp is a time as GitHub gives it: in whole seconds, and null if it is not set.
func stamp(t time.Time) *github.Timestamp {
	if t.IsZero() {
		return nil
	}
	return &github.Timestamp{Time: t.UTC().Truncate(time.Second)}
}
