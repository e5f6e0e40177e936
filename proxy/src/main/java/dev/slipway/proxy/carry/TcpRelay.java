package dev.slipway.proxy.carry;

import dev.slipway.proxy.balance.Lease;
import dev.slipway.proxy.balance.Pool;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries plain TCP. It is written for Netty, since a socket of Vert.x cannot be closed one way at a time. */
@SuppressWarnings("FutureReturnValueIgnored") // A write or a close that fails ends in channelInactive.
final class TcpRelay {
    private static final int MOST_ATTEMPTS = 100;

    private final SocketChannel caller;
    private final Pool pool;
    private final long since = System.nanoTime();
    private int attempts;

    private TcpRelay(SocketChannel caller, Pool pool) {
        this.caller = caller;
        this.pool = pool;
    }

    /** Completes with the way to stop listening. Open connections outlast that. */
    static Future<Runnable> listen(EventLoop loop, String host, int port, Supplier<Optional<Pool>> pool) {
        Promise<Runnable> listening = Promise.promise();
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel caller) {
                        pool.get()
                                .filter(found -> Listeners.admits(
                                        found,
                                        caller.remoteAddress().getAddress().getHostAddress(),
                                        caller.localAddress().getAddress().getHostAddress()))
                                .ifPresentOrElse(found -> new TcpRelay(caller, found).attempt(null), caller::close);
                    }
                })
                .bind(host, port);
        bound.addListener(done -> listening.complete(() -> bound.channel().close(), done.cause()));
        return listening.future();
    }

    private void attempt(@Nullable Lease failed) {
        Future<Lease> next = attempts++ < MOST_ATTEMPTS
                ? pool.lease(since, failed, () -> !caller.isOpen())
                : Future.failedFuture("too many attempts");
        next.onSuccess(this::connect).onFailure(none -> caller.close());
    }

    private void connect(Lease lease) {
        ChannelFuture connecting = new Bootstrap()
                .group(caller.eventLoop())
                .channel(NioSocketChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, Clients.CONNECT_TIMEOUT_MILLIS)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(lease.address().host(), lease.address().port());
        connecting.addListener(done -> {
            if (done.isSuccess()) {
                join(lease, (SocketChannel) connecting.channel());
            } else {
                lease.couldNotConnect();
                attempt(lease);
            }
        });
    }

    private void join(Lease lease, SocketChannel instance) {
        lease.markEndless();
        lease.onAbort(instance::close);
        instance.closeFuture().addListener(closed -> lease.release());
        if (!caller.isOpen()) {
            instance.close();
            return;
        }
        caller.pipeline().addLast(new Into(instance));
        instance.pipeline().addLast(new Into(caller));
        caller.config().setAutoRead(true);
        instance.config().setAutoRead(true);
    }

    /** Passes what one end sends on to the other, and stops reading while that one is behind. */
    private static final class Into extends ChannelInboundHandlerAdapter {
        private final SocketChannel other;

        Into(SocketChannel other) {
            this.other = other;
        }

        @Override
        public void channelRead(ChannelHandlerContext own, Object bytes) {
            other.writeAndFlush(bytes);
            own.channel().config().setAutoRead(other.isWritable());
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext own) {
            other.config().setAutoRead(own.channel().isWritable());
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext own, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                other.writeAndFlush(Unpooled.EMPTY_BUFFER)
                        .addListener(written -> other.shutdownOutput().addListener(shut -> {
                            if (((SocketChannel) own.channel()).isOutputShutdown()) {
                                own.close();
                            }
                        }));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext own) {
            other.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext own, Throwable cause) {
            own.close();
        }
    }
}
