package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
)

// ETag tells one content of an object from another. It is empty for an object that does not exist.
type ETag string

// Object is what a name held when it was read.
type Object struct {
	Content []byte
	ETag    ETag
	// Versioned is set if the bucket keeps, or has kept, what is overwritten or deleted.
	Versioned bool
}

// Get fails with fs.ErrNotExist if the bucket has no such object.
func (c *Client) Get(ctx context.Context, name string) (Object, error) {
	input := &sdk.GetObjectInput{Bucket: &c.address.Bucket, Key: new(c.address.key(name))}
	// The SDK repeats a request that fails, but not one whose reply breaks off.
	for attempt := 1; ; attempt++ {
		reply, err := c.api.GetObject(ctx, input)
		if err != nil {
			return Object{}, c.explain(reading, name, err)
		}
		content, err := io.ReadAll(reply.Body)
		_ = reply.Body.Close() // it was only read
		if err == nil {
			tag := ETag(aws.ToString(reply.ETag))
			return Object{Content: content, ETag: tag, Versioned: reply.VersionId != nil}, nil
		}
		if attempt >= c.attempts {
			return Object{}, c.explain(reading, name, err)
		}
	}
}

// Tag is an object's present ETag, which is empty if there is no such object.
func (c *Client) Tag(ctx context.Context, name string) (ETag, error) {
	reply, err := c.api.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &c.address.Bucket, Key: new(c.address.key(name))})
	if err == nil {
		return ETag(aws.ToString(reply.ETag)), nil
	}
	if refusalIn(err).status == http.StatusNotFound {
		return "", nil
	}
	return "", c.explain(reading, name, err)
}

// Put writes an object, whatever the name held.
func (c *Client) Put(ctx context.Context, name string, content []byte) error {
	_, err := c.api.PutObject(ctx, c.putting(name, content))
	return c.explain(writing, name, err)
}

// Replace writes an object only if the name still holds what has this ETag or, if that is empty, nothing.
// Otherwise it fails with ErrChanged. So it may if it succeeded, but its reply was lost and it was sent again.
func (c *Client) Replace(ctx context.Context, name string, expected ETag, content []byte) error {
	input := c.putting(name, content)
	if expected == "" {
		input.IfNoneMatch = new("*")
	} else {
		input.IfMatch = new(string(expected))
	}
	_, err := c.api.PutObject(ctx, input)
	return c.explain(replacing, name, err)
}

func (c *Client) putting(name string, content []byte) *sdk.PutObjectInput {
	digest := md5.Sum(content)
	return &sdk.PutObjectInput{
		Bucket:     &c.address.Bucket,
		Key:        new(c.address.key(name)),
		Body:       bytes.NewReader(content),
		ContentMD5: new(base64.StdEncoding.EncodeToString(digest[:])),
	}
}

// CheckConditions makes sure that the server refuses what Replace needs it to refuse. It overwrites the named object.
func (c *Client) CheckConditions(ctx context.Context, name string) error {
	content := []byte("almanac writes this object to learn whether the server honours conditional writes.\n")
	if err := c.Put(ctx, name, content); err != nil {
		return err
	}
	untrue := []struct {
		header   string
		expected ETag
	}{
		{header: "If-None-Match", expected: ""},
		{header: "If-Match", expected: `"00000000000000000000000000000000"`},
	}
	for _, condition := range untrue {
		err := c.Replace(ctx, name, condition.expected, content)
		if err == nil {
			return c.unsafe("ignores " + condition.header)
		}
		if !errors.Is(err, ErrChanged) {
			return err
		}
	}
	return nil
}

// Listed is an object, or one version of it.
type Listed struct {
	Name string
	// Version is empty for the object as a whole.
	Version string
}

// List names the objects whose names begin with a prefix.
func (c *Client) List(ctx context.Context, prefix string) ([]Listed, error) {
	input := &sdk.ListObjectsV2Input{Bucket: &c.address.Bucket, Prefix: new(c.address.key(prefix))}
	var listed []Listed
	for pages := sdk.NewListObjectsV2Paginator(c.api, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, c.explain(listing, prefix, err)
		}
		for _, object := range page.Contents {
			listed = append(listed, c.listed(object.Key, nil))
		}
	}
	return listed, nil
}

// ListVersions is List for a versioned bucket. It has every version, and every mark of a deletion.
func (c *Client) ListVersions(ctx context.Context, prefix string) ([]Listed, error) {
	input := &sdk.ListObjectVersionsInput{Bucket: &c.address.Bucket, Prefix: new(c.address.key(prefix))}
	var listed []Listed
	for pages := sdk.NewListObjectVersionsPaginator(c.api, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, c.explain(listingVersions, prefix, err)
		}
		for _, version := range page.Versions {
			listed = append(listed, c.listed(version.Key, version.VersionId))
		}
		for _, mark := range page.DeleteMarkers {
			listed = append(listed, c.listed(mark.Key, mark.VersionId))
		}
	}
	return listed, nil
}

func (c *Client) listed(key, version *string) Listed {
	return Listed{Name: c.address.name(aws.ToString(key)), Version: aws.ToString(version)}
}

// Delete removes an object, or one version of it. That it is gone already is no error.
func (c *Client) Delete(ctx context.Context, object Listed) error {
	input := &sdk.DeleteObjectInput{Bucket: &c.address.Bucket, Key: new(c.address.key(object.Name))}
	doing := deleting
	if object.Version != "" {
		input.VersionId = &object.Version
		doing = deletingVersion
	}
	_, err := c.api.DeleteObject(ctx, input)
	if err = c.explain(doing, object.Name, err); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
