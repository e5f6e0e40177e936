package dev.slipway.node.source.flist;

import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import java.util.function.LongConsumer;

/** A folder of blocks on a web server, with or without a folder for each first byte. */
record HttpStore(HttpService service) implements Store {

    private static final int NOT_FOUND = 404;

    @Override
    public byte[] get(Block block, LongConsumer received) throws Fault, InterruptedException {
        HttpService.Reply reply =
                service.get("/" + block.id().substring(0, 2) + "/" + block.id(), Block.MAX_STORED_BYTES, received);
        return (reply.status() == NOT_FOUND ? service.get("/" + block.id(), Block.MAX_STORED_BYTES, received) : reply)
                .content();
    }

    @Override
    public void close() {
        service.close();
    }
}
