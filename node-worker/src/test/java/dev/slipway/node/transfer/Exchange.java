package dev.slipway.node.transfer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;

/** One request to a {@link Hub}, and the raw socket on which to answer it, rightly or wrongly. */
public record Exchange(String method, String target, Map<String, String> headers, Socket socket) {

    /** Null when the client has closed the connection. */
    static Exchange read(Socket socket, InputStream in) throws IOException {
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                return null;
            }
            head.append((char) next);
        }
        String[] lines = head.toString().split("\r\n");
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 1; i < lines.length; i++) {
            String[] header = lines[i].split(": ?", 2);
            headers.put(header[0], header[1]);
        }
        String[] requestLine = lines[0].split(" ");
        return new Exchange(requestLine[0], requestLine[1], headers, socket);
    }

    public String header(String name) {
        return headers.get(name);
    }

    /** Answers without a body. Returns true, for a handler to pass on. */
    public boolean reply(int status, String... headerLines) throws IOException {
        return begin(status, String.join("\r\n", headerLines), "Content-Length: 0");
    }

    /** Sends the status and those of the lines that are not empty. */
    public boolean begin(int status, String... headerLines) throws IOException {
        var head = new StringBuilder("HTTP/1.1 " + status + " Reason\r\n");
        for (String line : headerLines) {
            head.append(line.isEmpty() ? "" : line + "\r\n");
        }
        return write((head + "\r\n").getBytes(ISO_8859_1));
    }

    public boolean write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return true;
    }

    public boolean hangUp() throws IOException {
        socket.close();
        return true;
    }

    /** Says nothing until the client gives up. */
    public boolean staySilent() throws IOException {
        socket.getInputStream().read();
        return hangUp();
    }
}
