import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import org.apache.jena.query.Dataset;
import org.apache.jena.query.DatasetFactory;
import org.apache.jena.query.QueryExecution;
import org.apache.jena.query.QueryExecutionFactory;
import org.apache.jena.query.ResultSetFormatter;
import org.apache.jena.riot.Lang;
import org.apache.jena.riot.RDFDataMgr;
import org.apache.jena.system.Txn;
import org.apache.jena.update.UpdateAction;

/** Jena's engine and result writers behind /query, /update and /store. Debian has no Fuseki. */
public class JenaServer {
    public static void main(String[] arguments) throws IOException {
        Dataset data = DatasetFactory.createTxnMem();
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])), 0);
        server.createContext("/", exchange -> {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            int status = 200;
            try {
                answer(data, exchange, body);
            } catch (RuntimeException error) {
                status = 400;
                body.reset();
                body.write(error.toString().getBytes(StandardCharsets.UTF_8));
            }
            exchange.sendResponseHeaders(status, 0);
            body.writeTo(exchange.getResponseBody());
            exchange.close();
        });
        server.start();
        System.out.println("Listening");
    }

    static void answer(Dataset data, HttpExchange exchange, ByteArrayOutputStream body) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (path.equals("/store")) {
            Txn.executeWrite(data, () -> RDFDataMgr.read(data, exchange.getRequestBody(), Lang.NQUADS));
            return;
        }
        String form = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
        String text = URLDecoder.decode(form.substring(form.indexOf('=') + 1), StandardCharsets.UTF_8);
        if (path.equals("/update")) {
            Txn.executeWrite(data, () -> UpdateAction.parseExecute(text, data));
            return;
        }
        boolean csv = exchange.getRequestHeaders().getFirst("Accept").startsWith("text/csv");
        exchange.getResponseHeaders().set("Content-Type", csv ? "text/csv" : "application/sparql-results+json");
        Txn.executeRead(data, () -> {
            try (QueryExecution query = QueryExecutionFactory.create(text, data)) {
                if (csv) {
                    ResultSetFormatter.outputAsCSV(body, query.execSelect());
                } else {
                    ResultSetFormatter.outputAsJSON(body, query.execSelect());
                }
            }
        });
    }
}
