// options: --write .
// flags: -Djava.util.prefs.userRoot=settings
package files;

import static support.Check.print;

import java.io.File;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.UUID;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.prefs.Preferences;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Document;

/** The parts of the JDK that read its data files, entropy, or files of the guest's. */
public class Libraries {
    public static void main(String[] args) throws Exception {
        print(UUID.randomUUID().version(), UUID.randomUUID().equals(UUID.randomUUID()));
        for (String algorithm : new String[] {"NativePRNG", "DRBG", "SHA1PRNG"}) {
            SecureRandom random = SecureRandom.getInstance(algorithm);
            print(algorithm, random.nextLong() == random.nextLong(),
                    Arrays.equals(random.generateSeed(16), new byte[16]));
            random.setSeed(1);
        }
        print(new SecureRandom().getAlgorithm(), Instant.EPOCH.atZone(ZoneId.of("Asia/Kolkata")));

        Logger logger = Logger.getLogger("files");
        FileHandler handler = new FileHandler("log.txt");
        logger.setUseParentHandlers(false);
        logger.addHandler(handler);
        logger.warning("written down");
        handler.close();
        print(Files.readString(Path.of("log.txt")).contains("<message>written down</message>"),
                new File("log.txt.lck").exists());

        Files.writeString(Path.of("part.xml"), "<b>inside</b>");
        Files.writeString(Path.of("whole.xml"), "<!DOCTYPE a [<!ENTITY part SYSTEM 'part.xml'>]><a>&part;</a>");
        Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new File("whole.xml"));
        StringWriter text = new StringWriter();
        TransformerFactory.newInstance().newTransformer().transform(new DOMSource(document), new StreamResult(text));
        print(text.toString().replaceAll(" xml:base=\"[^\"]*\"", ""));

        Preferences node = Preferences.userRoot().node("tool");
        node.put("colour", "green");
        node.flush();
        print(Files.readString(Path.of("settings/.java/.userPrefs/tool/prefs.xml")).contains("green"));
    }
}
