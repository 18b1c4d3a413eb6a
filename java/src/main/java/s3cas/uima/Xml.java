package s3cas.uima;

import java.io.IOException;
import java.io.StringWriter;
import java.util.regex.Pattern;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.TypeSystem;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.util.TypeSystemUtil;
import org.apache.uima.util.XMLSerializer;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.AttributesImpl;
import org.xml.sax.helpers.XMLFilterImpl;

/** A CAS and its type system as XML text. */
final class Xml {
  private static final Pattern FORBIDDEN =
      Pattern.compile("[^\\t\\n\\r\\x20-\\x{D7FF}\\x{E000}-\\x{FFFD}\\x{10000}-\\x{10FFFF}]");

  private Xml() {}

  static String of(TypeSystem types) throws IOException, SAXException {
    StringWriter text = new StringWriter();
    TypeSystemUtil.typeSystem2TypeSystemDescription(types).toXML(text);
    return text.toString();
  }

  static String of(CAS cas) throws SAXException {
    StringWriter text = new StringWriter();
    Blanking filter = new Blanking();
    filter.setContentHandler(new XMLSerializer(text, false).getContentHandler());
    new XmiCasSerializer(null).serialize(cas, filter);
    return text.toString();
  }

  /** Makes a space of each character that XML forbids, such as a form feed, so offsets hold. */
  private static final class Blanking extends XMLFilterImpl {
    @Override
    public void startElement(String uri, String local, String name, Attributes attributes)
        throws SAXException {
      AttributesImpl clean = new AttributesImpl(attributes);
      for (int index = 0; index < clean.getLength(); index++) {
        clean.setValue(index, blanked(clean.getValue(index)));
      }
      super.startElement(uri, local, name, clean);
    }

    @Override
    public void characters(char[] text, int start, int length) throws SAXException {
      super.characters(blanked(new String(text, start, length)).toCharArray(), 0, length);
    }

    private static String blanked(String text) {
      return FORBIDDEN.matcher(text).replaceAll(" ");
    }
  }
}
