package dev.slipway.node.source.flist;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.capnproto.Data;
import org.capnproto.SegmentBuilder;
import org.capnproto.SegmentReader;
import org.capnproto.Serialize;
import org.capnproto.StructBuilder;
import org.capnproto.StructFactory;
import org.capnproto.StructList;
import org.capnproto.StructReader;
import org.capnproto.StructSize;
import org.capnproto.Text;

/** A Cap'n Proto struct, read by the places of its fields. That spares the build a compiler for five small types. */
final class Struct extends StructReader {

    private static final StructFactory<StructBuilder, Struct> FACTORY = new StructFactory<>() {
        @Override
        public Struct constructReader(
                SegmentReader segment, int data, int pointers, int dataSize, short pointerCount, int nestingLimit) {
            return new Struct(segment, data, pointers, dataSize, pointerCount, nestingLimit);
        }

        @Override
        public StructBuilder constructBuilder(
                SegmentBuilder segment, int data, int pointers, int dataSize, short pointerCount) {
            throw new UnsupportedOperationException("flists are only read");
        }

        @Override
        public StructSize structSize() {
            throw new UnsupportedOperationException("flists are only read");
        }

        @Override
        public Struct asReader(StructBuilder builder) {
            throw new UnsupportedOperationException("flists are only read");
        }
    };

    private Struct(SegmentReader segment, int data, int pointers, int dataSize, short pointerCount, int nestingLimit) {
        super(segment, data, pointers, dataSize, pointerCount, nestingLimit);
    }

    /** A malformed message makes this and all other methods throw unchecked exceptions. */
    static Struct rootOf(byte[] message) throws IOException {
        return Serialize.read(ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN))
                .getRoot(FACTORY);
    }

    /** Each offset counts in the field's own size. */
    int uint16(int offset) {
        return Short.toUnsignedInt(_getShortField(offset));
    }

    long uint32(int offset) {
        return Integer.toUnsignedLong(_getIntField(offset));
    }

    long int64(int offset, long usual) {
        return _getLongField(offset, usual);
    }

    String text(int pointer) {
        return _getPointerField(Text.factory, pointer).toString();
    }

    byte[] data(int pointer) {
        return _getPointerField(Data.factory, pointer).toArray();
    }

    Struct struct(int pointer) {
        return _getPointerField(FACTORY, pointer);
    }

    Iterable<Struct> structs(int pointer) {
        return _getPointerField(new StructList.Factory<>(FACTORY), pointer);
    }
}
