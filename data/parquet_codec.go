package data

import (
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
	parquetzstd "github.com/parquet-go/parquet-go/compress/zstd"
)

// pageCodec is parquet-go's zstd with encoders that last. Its own take 16 MiB each, and are made anew after every other
// collection.
type pageCodec struct {
	parquetzstd.Codec
}

var pageEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	const (
		window     = 2 << 20 // larger than most pages
		mostAtOnce = 8
	)
	return zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), mostAtOnce)),
		zstd.WithWindowSize(window),
		zstd.WithLowerEncoderMem(true),
		zstd.WithZeroFrames(true),
		zstd.WithEncoderCRC(false), // a page has a checksum of its own
	)
})

// Encode implements compress.Codec.
func (*pageCodec) Encode(dst, src []byte) ([]byte, error) {
	encoder, err := pageEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(src, dst[:0]), nil
}
