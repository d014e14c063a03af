// Package s3 talks to S3, or to a service that is compatible with it, about the objects under one prefix.
//
// The keys, the region and the endpoint come from the environment alone: no file is read for them, and no metadata
// service is asked. No error quotes a key, or any text of the server's that might.
package s3

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
)

const scheme = "s3://"

// Address is s3://BUCKET/PREFIX.
type Address struct {
	Bucket string
	// Prefix has no slash at either end, and may be empty.
	Prefix string
}

// bucketName also takes the capitals and underscores that old buckets and other services allow.
var bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,253}[A-Za-z0-9]$`)

// IsAddress reports whether a text is meant as an address in S3, be it well formed or not.
func IsAddress(text string) bool {
	name, _, found := strings.Cut(strings.ToLower(text), ":")
	if !found {
		return false
	}
	if name == "s3" || name == "s3a" {
		// To git, "s3:path" is a repository on a host that is named s3.
		return strings.HasPrefix(text[len(name):], ":/")
	}
	return false
}

// ParseAddress reads s3://BUCKET/PREFIX. Its errors do not quote the text, which may hold a key by mistake.
func ParseAddress(text string) (Address, error) {
	rest, found := strings.CutPrefix(text, scheme)
	if !found {
		return Address{}, errors.New("an address in S3 is written s3://BUCKET/PREFIX")
	}
	if strings.Contains(rest, "@") {
		return Address{}, errors.New("an address in S3 holds no keys and no @; write s3://BUCKET/PREFIX, " +
			"and set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if strings.ContainsAny(rest, "?#") {
		return Address{}, errors.New("an address in S3 takes no options; write s3://BUCKET/PREFIX, " +
			"and set AWS_REGION or AWS_ENDPOINT_URL")
	}
	bucket, prefix, _ := strings.Cut(rest, "/")
	if !bucketName.MatchString(bucket) {
		return Address{}, errors.New("s3://BUCKET/PREFIX needs the name of a bucket, of 3 or more letters, digits, " +
			"dots and hyphens; a server's host and port go in AWS_ENDPOINT_URL")
	}
	prefix = strings.TrimSuffix(prefix, "/")
	if prefix != "" && !isPlainPath(prefix) {
		return Address{}, errors.New(`the prefix of s3://BUCKET/PREFIX must not have an empty part, "." or ".."`)
	}
	return Address{Bucket: bucket, Prefix: prefix}, nil
}

func isPlainPath(path string) bool {
	return path != "." && fs.ValidPath(path)
}

func (a Address) String() string {
	return strings.TrimSuffix(scheme+a.Bucket+"/"+a.Prefix, "/")
}

// key is the whole key of an object under the prefix.
func (a Address) key(name string) string {
	if a.Prefix == "" {
		return name
	}
	return a.Prefix + "/" + name
}

// name undoes key.
func (a Address) name(key string) string {
	return strings.TrimPrefix(key, a.key(""))
}
