package library;

import static support.Check.print;
import static support.Check.show;

import java.io.StringReader;
import java.io.StringWriter;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamReader;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

/** DOM, XPath, StAX and XSLT, which compiles a stylesheet to old-format classes in a module of their own. */
public class Xml {
    static final String SHOP = """
        <shop><item price="3">tea &amp; milk</item><item price="12"><![CDATA[<café>]]></item></shop>""";
    static final String STYLE = """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:template match="/">
            <list><xsl:for-each select="//item">
              <entry cost="{@price * 2}"><xsl:value-of select="."/></entry>
            </xsl:for-each></list>
          </xsl:template>
        </xsl:stylesheet>""";

    public static void main(String[] args) throws Exception {
        Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder()
            .parse(new InputSource(new StringReader(SHOP)));
        print(document.getDocumentElement().getTextContent(),
              XPathFactory.newInstance().newXPath().evaluate("sum(//item/@price)", document));

        StringWriter out = new StringWriter();
        TransformerFactory.newInstance().newTransformer(new StreamSource(new StringReader(STYLE)))
            .transform(new DOMSource(document), new StreamResult(out));
        print(out);

        XMLStreamReader reader = XMLInputFactory.newInstance().createXMLStreamReader(new StringReader("<a><b></a>"));
        print(reader.nextTag(), reader.getLocalName(), reader.nextTag());
        show("malformed", reader::next);
    }
}
